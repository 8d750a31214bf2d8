"""Wrappers and site maps, which both end as rules."""

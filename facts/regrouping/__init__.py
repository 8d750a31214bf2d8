"""Derived facts back to nested objects: templates, merging and aggregates."""

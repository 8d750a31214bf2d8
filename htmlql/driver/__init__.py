"""Runs a program: strata, rounds, fetching and regrouping, for every engine."""

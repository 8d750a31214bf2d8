"""Relearning the fields that a redesign lost.

`old_wrapper` reads what the file knows. `values` and `records` find each field on the new pages, judging
texts by `shapes`. `repairing` teaches those to the learner, and `rewriting` puts its rules in the old text.
"""

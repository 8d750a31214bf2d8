"""Wrappers: HTML-QL learned from examples, which extracts fields and adjusts the pages it recognises.

`learner` is the way in. It takes `lessons`, learns `fields`, `records` and `edit_rules` with the help of
`sites.locating`, which explains the terms, and hands them to `writing`. `adjusting` applies a wrapper.
"""

from htmlql.sites.wrappers.adjusting import load_wrapper

__all__ = ["load_wrapper"]

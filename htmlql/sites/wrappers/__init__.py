"""Wrappers: HTML-QL learned from examples, which extracts fields and adjusts the pages it recognises."""

from htmlql.sites.wrappers.adjusting import load_wrapper

__all__ = ["load_wrapper"]

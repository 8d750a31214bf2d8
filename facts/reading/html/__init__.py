"""HTML to HTML-CM."""

CONVERTER_VERSION = 2
"""Grows whenever a page may convert differently, so that stored objects are made again."""

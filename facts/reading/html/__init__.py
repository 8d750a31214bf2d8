"""HTML to HTML-CM.

`markup` parses a page. `reader` walks it, gathers text into `lines`, and finds their `labels`. That gives a
flat run of items, which `outline` folds into nested objects. A table is first laid on a `grid`: if it has
`headings` it becomes `records`, and otherwise goes to `layout_tables`. `focus` converts only the parts of a
page that a query needs.
"""

CONVERTER_VERSION = 3
"""Grows whenever a page may convert differently, so that stored objects are made again."""

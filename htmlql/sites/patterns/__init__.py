"""Writing patterns from places on a page, for clicks, the fields of site maps and `find`.

`writer` is the way in. A place is a `Target`, and a `Pick` is one with a variable's name. `sites.locating`
decides what the other pages and rows should give, as it does for wrappers. This package then seeks the most
readable pattern that gives the same, such as `css(".price")`, and confirms it on the engine.
"""

"""Writing patterns from places on a page, for clicks, the fields of site maps and `find`.

`writer` is the way in. What the other pages and rows should give is decided by `sites.locating`, which
decides it for wrappers too. This package spells that in the plainest pattern, and confirms it on the engine.
"""

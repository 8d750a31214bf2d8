"""Writing a pattern from an example, for `find` and for clicks."""

"""A run as text, reStructuredText or a web page. All three show the same tables."""

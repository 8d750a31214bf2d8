"""One file for each pass; `translate.py` has their order."""

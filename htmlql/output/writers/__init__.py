"""One module for each output format. `formats.py` lists them."""

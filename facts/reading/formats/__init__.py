"""Documents other than HTML, to objects."""

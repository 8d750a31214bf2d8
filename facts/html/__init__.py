"""HTML to HTML-CM."""

"""HTML-CM objects: from documents, to facts, and back."""

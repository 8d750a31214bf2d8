"""HTML-QL text to one Datalog program."""

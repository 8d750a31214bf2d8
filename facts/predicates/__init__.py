"""Objects as facts, and the built-in predicates and functions that clauses call."""

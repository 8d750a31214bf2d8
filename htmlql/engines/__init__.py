"""Evaluators of one round of Datalog clauses."""

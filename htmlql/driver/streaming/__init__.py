"""Runs that give each row as soon as it is certain, and keep little of what they have seen."""

"""The page repository: replies and converted objects in one SQLite file."""

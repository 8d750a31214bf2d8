"""Decides whether a result can be given member by member, and how."""

"""Filling in and sending forms as a browser does."""

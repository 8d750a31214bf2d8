"""Results as text, files and data frames."""

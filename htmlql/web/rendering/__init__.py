"""Pages after their scripts have run."""

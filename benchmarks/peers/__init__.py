"""Scripts that do the workloads with other tools. Each prints JSON Lines and imports nothing of htmlql."""

"""Where pages come from: sources, fetching, the repository and forms."""

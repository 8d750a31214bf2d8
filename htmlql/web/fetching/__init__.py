"""HTTP: connections, politeness, redirects, retries and recording."""

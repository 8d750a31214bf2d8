"""Why an answer holds (provenance), and why there is none (why-not provenance).

Nothing here interprets a pattern. Each question is a rewritten rule, which runs on the pages that were kept.
"""

"""Why an answer holds, why there is none, and which pattern reaches a text.

Nothing here interprets a pattern. Each question is a rewritten rule, which runs on the pages that were kept.
"""

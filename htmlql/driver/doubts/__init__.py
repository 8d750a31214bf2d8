"""Doubts: warnings that an answer may be wrong although the run went well.

Each match carries its places, which say where on which page each variable was found. `watching` hands the
matches to one module for each kind of doubt, and `survey` tells those what the rule's text says.
"""

from htmlql.driver.doubts.watching import Doubts

__all__ = ["Doubts"]

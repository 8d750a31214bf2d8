"""What a run can notice about its own answer, from the places of its matches. No engine takes part."""

from htmlql.driver.doubts.watching import Doubts

__all__ = ["Doubts"]

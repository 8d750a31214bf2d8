"""Finding a word that some labels must contain, as those that match `/price/i` do.

A page's texts come as one string, with an edge character between them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

EDGE = "\x01"


def folded(text: str) -> str:
    """Of the same length, in small letters. A regular expression that ignores case takes `ı` for `i`."""
    return text.replace("İ", "i").replace("ı", "i").replace("ſ", "s").lower()


class LabelsOrWords(frozenset[str]):
    """A set of labels that also holds each text with one of `words` in it."""

    words: frozenset[str]

    def __contains__(self, text: object) -> bool:
        return super().__contains__(text) or any(map(folded(str(text)).__contains__, self.words))

    def isdisjoint(self, texts: Iterable[object]) -> bool:
        return not any(map(self.__contains__, texts))


def signs_of(words: Iterable[str], texts: str) -> Iterator[str]:
    """Each word, and each start of one, with an edge, that another text may complete: `<b>P</b>rice`."""
    for word in words:
        yield word
        for cut in range(1, len(word)):
            if word[:cut] + EDGE in texts and _may_be_spelled(word[cut:], texts):
                yield word[:cut] + EDGE


def _may_be_spelled(rest: str, texts: str) -> bool:
    """Whether it begins a text, perhaps after others that are each a piece of it."""
    reached = [0]
    for start in range(len(rest)):
        if start in reached:
            if EDGE + rest[start:] in texts:
                return True
            reached += [end for end in range(start + 1, len(rest)) if EDGE + rest[start:end] + EDGE in texts]
    return False


def edges_before(signs: Iterable[str], texts: str) -> Iterator[int]:
    """The place of the edge before each text that has one of the signs."""
    for sign in signs:
        end = 0
        while (at := texts.find(sign, end)) >= 0:
            yield texts.rfind(EDGE, 0, at)
            end = texts.find(EDGE, at)

"""Whether a text, or a piece of one, looks like the values that a field had."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.trimming import Cut, cuts_short, is_numeric, shapes_of
from htmlql.sites.wrappers.memory import CUT_OFF
from htmlql.sites.wrappers.repair.old_wrapper import OldField

UNKNOWN = 0.6
"""The likeness of any text, where no value is remembered."""
AFTER_LABEL = "label"
_LABEL = re.compile(r"[^\W\d][^\d:]{1,29}: (?=.)")
_RUN = re.compile(r"\d+|[^\W\d]+|.")
_LEAD_IN = re.compile(r"^(?:[-–—,;|]|[Bb]y) ")
_RAISED_CENTS = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹]{2})")
_SHORT, _LONG = 20, 300
_LEAD = r"^(.+?)(?: \| |(?: \(| [-–—] )(?=.*\d)|[,;] (?=\S*\d))"
"""A name, before the codes and dates that follow it in one line."""
_BEFORE_REMARK = r"^(.+) \([^()]*\)$"


def outline(text: str, exact: bool = False) -> tuple[str, ...]:
    """`21-1042 CV` is `9-9 A`. With `exact`, numbers keep their lengths."""

    def symbol(run: str) -> str:
        if run.isdigit():
            return "9" * (len(run) if exact else 1)
        return "A" if run.isupper() else "a" if run.isalpha() else run

    return tuple(map(symbol, _RUN.findall(text[:60])))


class Shape:
    def __init__(self, field: OldField) -> None:
        self._values = values = field.memory.values
        self.is_code = 2 * sum(len(each) <= 30 and is_numeric(each) for each in values) > len(values)
        """Whether the values are figures or codes, which their shape goes far to identify."""
        self._outlines = {outline(each) for each in values}
        self._digits = {sum(map(str.isdigit, each)) for each in values}
        self._exact = {outline(each, True) for each in values}
        counts = Counter(word for each in values for word in _words(each))
        usual = (word for word, count in counts.items() if count > max(1, 0.7 * len(values)))
        self._usual = {word for word in usual if self.is_code or len(word) < 3 or counts[word] > 4}
        """The letters of a code, or a small word such as `v.`. A long word must be in many values."""
        shapes = (shape for each in values[:3] if self.is_code for shape, _ in shapes_of(each, each))
        is_name = (
            values and not self.is_code and not any(re.match(_LEAD, each) or each[80:] for each in values)
        )
        self._trims = [Cut(keep=each) for each in [*field.trims, *([_LEAD] if is_name else [])]]
        if is_name and values[2:] and not any("(" in each for each in values):
            self._trims.append(Cut(keep=_BEFORE_REMARK))
        self._searches = [Cut(keep=each) for each in dict.fromkeys(shapes)]
        self._likeness: dict[str, float] = {}

    def likeness(self, text: str) -> float:
        """From 0 to 1."""
        if text not in self._likeness:
            self._likeness[text] = self._compare(text) if self._values else UNKNOWN
        return self._likeness[text]

    def fits(self, text: str) -> bool:
        """Whether it could be a value at all."""
        return not self._is_other_kind(text) and self.likeness(text) >= (0.55 if self.is_code else 0.45)

    def _is_other_kind(self, text: str) -> bool:
        """Whether it is a word where the values were figures, or the reverse, and so a label or the like."""
        if len(self._values) < 3 or len(text) > _SHORT:
            return False
        if all(each[:1].isdigit() for each in self._values):
            return not any(map(str.isdigit, text))
        return text[:1].isdigit() and self._digits == {0}

    def pieces(self, text: str, labelled: bool = False) -> Iterator[tuple[str, str]]:
        """The whole text, and what each old trim or a search by shape leaves of it, each after its method.

        With `labelled`, also what follows a label such as `Author:`, for a caller that checks the label.
        """
        if not any(map(_LEAD_IN.match, self._values)):
            text = _LEAD_IN.sub("", text)
        yield "", text
        if labelled and (label := _LABEL.match(text)) and not any(map(_LABEL.match, self._values)):
            yield AFTER_LABEL, text[label.end() :]
        if _RAISED_CENTS.search(text):
            # No trim or shape knows such digits, so each would cut them off.
            yield "amount", re.sub(r"^\D+", "", text)
        elif len(text) <= _LONG:
            for cut in self._trims:
                yield from ((cut.keep, piece) for piece in cut.apply(text)[:1] if piece != text)
            found = (each for cut in self._searches for each in cut.apply(text) if not cuts_short(text, each))
            if (best := max(found, key=self.likeness, default=text)) != text:
                yield "shape", best

    def best_piece(self, text: str) -> str:
        """A piece must be clearly more like the old values than the whole text is."""
        return max(self.pieces(text), key=lambda piece: self.likeness(piece[1]) - 0.05 * bool(piece[0]))[1]

    def _compare(self, text: str) -> float:
        if _RAISED_CENTS.search(text):
            text = unicodedata.normalize("NFKC", _RAISED_CENTS.sub(".", text))
        looks = max(
            resemblance(text[:100] + CUT_OFF if each.endswith(CUT_OFF) and text[100:] else text, each)
            for each in self._values
        )
        if self.is_code:
            own = outline(text)
            digits = sum(map(str.isdigit, text))
            size = max(min(digits, each) / max(1, digits, each) for each in self._digits)
            if outline(text, True) in self._exact:
                looks = 1.0
            elif own in self._outlines:
                looks = 0.5 + 0.4 * size
            elif _unpunctuated(own) in map(_unpunctuated, self._outlines):
                looks = 0.45 + 0.35 * size
            elif any(map(str.isdigit, text)) and len(text) < 60:
                near = max(SequenceMatcher(None, own, each).ratio() for each in self._outlines)
                looks = 0.4 * looks + 0.45 * near
            else:
                looks *= 0.4
        if self._usual:
            return 0.75 * looks + 0.25 * len(self._usual & _words(text)) / len(self._usual)
        return looks if self.is_code else 0.9 * looks


def _unpunctuated(signs: tuple[str, ...]) -> str:
    return "".join(sign for sign in signs if sign.isalnum())


def _words(text: str) -> set[str]:
    return set(re.findall(r"(?<!['’])[^\W\d]+", text.lower()))

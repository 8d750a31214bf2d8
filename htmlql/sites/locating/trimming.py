"""Regular expressions that cut wanted values out of a longer text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.model.notation import printable
from htmlql.facts.model.objects import Object, text_of
from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.facts.predicates.functions.texts import matches, replace, split
from htmlql.sites.locating.indexed_page import spans
from htmlql.translator.build import call, constant, regex
from htmlql.translator.syntax import Node

HAS_DIGIT = r"^.*\d.*"
PLAIN_FIGURE = rf"^(?!.*(?:@|{CURRENCY_SIGN})).*\d.*"
HAS_CURRENCY = rf"^.*{CURRENCY_SIGN}.*"
NO_AMOUNT = rf"^(?!(?:{CURRENCY_SIGN} ?[\d.,]+|[\d.,]+ ?{CURRENCY_SIGN})$)(?s:.+)"
GROUP_NAME = r"(?:(?:For|Für|Pour|Para|Per|Voor) [^\d,.:\n]{3,30}|To (?:serve|garnish|finish|decorate))"
"""`For the sauce`, in the commonest languages."""
NO_COLON = r"(?s)^(?![^.]{1,60}:$).+"
NO_GROUP_NAME = rf"(?s)^(?![A-Z]{{4}}\D*$|{GROUP_NAME}$|[^.]{{1,60}}:$).+"
"""Passes over `TOPPING`, `Dough:` and a `GROUP_NAME`."""
_NUMBER = r"\d+(?:[.,]\d+)*"
_CODE = r"[\w-]*\d(?:[-./]?\w|,\d)*"
"""One word with a digit in it, such as `DR2401-2`."""
_INSIDE_CODE = re.compile(r"(?a)(?<=\w)(?=[-./]?\w)|(?<=\w[-./])(?=\w)|(?<=\d)(?=,\d)|(?<=\d,)(?=\d)")
_OUTSIDE_BRACKETS = r"(?![^()]*\))"
_BETWEEN_NAMES = rf"(?:,? and |, (?!Jr|Sr|Inc|Ltd|[A-Z]\w?[A-Z.])){_OUTSIDE_BRACKETS}"
_NAME = re.compile(r"[^\W\d_a-z][^\s\d,:]*(?: [^\W\d_a-z][^\s\d,:]*){0,3}")
_LONGEST_LITERAL = 50
_MOST_COUNTED = 6

_Priced = tuple[str, float]
"""A regular expression and its cost."""


class Cut(NamedTuple):
    """Drop a heading, split at a separator, then keep a part of each piece. Each is optional."""

    heading: str = ""
    separator: str = ""
    keep: str = ""
    cost: float = 0.0

    def apply(self, text: str) -> list[str]:
        if self.heading:
            text = replace(text, re.compile(self.heading), "")
        pieces: Sequence[Object] = split(text, re.compile(self.separator)) if self.separator else (text,)
        if self.keep:
            keep = re.compile(self.keep)
            pieces = tuple(part for piece in pieces for part in matches(piece, keep))
        return [text_of(piece) for piece in pieces if piece]

    def pieces(self, text: Node) -> Node:
        """The expression for the first two stages, given the one for the text."""
        if self.heading:
            text = call("replace", text, regex(self.heading), constant(""))
        return call("split", text, regex(self.separator)) if self.separator else text

    @property
    def description(self) -> str:
        guards = {
            HAS_DIGIT: ", if it has a digit",
            PLAIN_FIGURE: ", if it is a plain figure",
            NO_AMOUNT: ", unless it is a price",
            HAS_CURRENCY: ", if it has a currency",
            **dict.fromkeys((NO_COLON, NO_GROUP_NAME), ", less headings"),
        }
        kept = guards.get(self.keep, ", trimmed" * bool(self.keep))
        return ", split" * bool(self.separator) + kept


WHOLE = Cut()


def cuts_for(text: str, values: Sequence[str], many: bool) -> list[Cut]:
    """Cuts that give the first value from this text; with `many`, those that split it too."""
    found = [WHOLE]
    if text != values[0]:
        found = [Cut(keep=keep, cost=0.5 + cost) for keep, cost in _keeps(text, values[0])]
        found += _splits(text, values) if many else ()
    if many and not values[1:] and _NAME.fullmatch(values[0]) and text.endswith(values[0]):
        # A list with one name shows no separator, so the usual ones are expected.
        prefix = text.removesuffix(values[0])
        if len(prefix) < _LONGEST_LITERAL and not re.search(_BETWEEN_NAMES, prefix):
            found.append(
                Cut(prefix and f"^(?:{_general(prefix)}|.*)", _BETWEEN_NAMES, "", 0.5 if prefix else -0.02)
            )
    fitting = [cut for cut in dict.fromkeys(found) if values[0] in cut.apply(text)]
    return sorted(fitting, key=lambda cut: (not set(values) <= set(cut.apply(text)), cut.cost))[:18]


def is_numeric(value: str) -> bool:
    digits = sum(map(str.isdigit, value))
    return digits > 0 and digits >= 0.4 * sum(map(str.isalnum, value))


def cuts_short(text: str, value: str) -> bool:
    """Whether the value is only a piece of a word, a number or a code in the text."""
    starts = (found.start() for found in re.finditer(re.escape(value), text))
    return all(_INSIDE_CODE.match(text, at) or _INSIDE_CODE.match(text, at + len(value)) for at in starts)


def shapes_of(value: str, text: str) -> list[_Priced]:
    """Regular expressions for values like this one, which stands in `text`."""
    if not re.fullmatch(_CODE, value) or cuts_short(text, value):
        # After `Case No. 20220738`, another row may have `-CA`.
        more = r"(?:-\w+)*" * bool(re.search(r"[^\W\d].*\d$", value) and not cuts_short(text, value))
        return [(_shape(value) + more, 0.0)] if is_numeric(value) else []
    is_amount = re.fullmatch(r"\d{1,3}|\d+(?:[.,]\d+)+", value)
    return [(_shape(value), 0.0), (_CODE, 0.2)] if is_amount else [(_CODE, 0.0), (_shape(value), 0.2)]


def _splits(text: str, values: Sequence[str]) -> Iterator[Cut]:
    """Cuts that make a list of a text such as `Tags: red, green and blue`."""
    if is_numeric(values[0]):
        yield Cut(keep=_shape(values[0]), cost=0.9)
    headings = [("", 0.0)]
    if label := re.match(r"[^:]{1,40}: ", text):
        headings.append(("^" + _general(label[0]), 0.1))
    signs = dict.fromkeys(re.findall(r"[,;] | ?[|•·/>›»、，] ?| [-–—&+] |\n|(?<!\d)[,;]|[,;](?!\d)", text))
    separators = [(literal(sign) + _OUTSIDE_BRACKETS, 0.0) for sign in list(signs)[:4]]
    separators += [(f"(?:,? and |, ){_OUTSIDE_BRACKETS}", 0.3), (" ", 0.8)]
    for heading, heading_cost in headings:
        for separator, cost in separators:
            cut = Cut(heading, separator, "", 0.3 + heading_cost + cost)
            pieces = cut.apply(text)
            # Any prose has spaces, so they part a list only if it starts with the examples.
            if len(pieces) > 1 and (separator != " " or set(pieces[: len(values)]) <= set(values)):
                has_full_stop = text.endswith(".") and pieces[-1] not in values
                yield cut._replace(keep=r"^(.+?)\.?$") if has_full_stop else cut
                longer = [piece for piece in pieces if piece != values[0] and spans(values[0], piece)]
                for piece in longer[:1]:
                    for keep, more in _keeps(piece, values[0]):
                        yield cut._replace(keep=keep, cost=cut.cost + 0.1 + more)


def _keeps(text: str, value: str) -> Iterator[_Priced]:
    """Expressions whose group takes the value out of the text: each start joined to each end."""
    shapes = shapes_of(value, text)
    for start, end in spans(value, text)[:2]:
        prefix, suffix = text[:start], text[end:]
        # In a line of parts, the comma after a link is inside it in one row, and after it in the next.
        commas = [("^(?:, )?", 0.05)] if not prefix and suffix.startswith(", ") else []
        for left, left_cost in [*_lefts(prefix), *commas]:
            for rest, cost in _rests(value, suffix, shapes) if suffix else _last_rests(prefix, value):
                yield left + rest, left_cost + cost
        for shape, cost in shapes if prefix else ():
            # Words before a value may be a part of it in another row, as in `AG No. 3`.
            yield f"^.*?({shape})", 0.35 + cost + 0.1 * any(map(str.isalpha, prefix))
            for word in re.findall(r"^[^\w,;]*[^\W\d]+", suffix):
                yield f"^.*?({shape}){literal(word)}", 0.25 + cost


def _lefts(prefix: str) -> Iterator[_Priced]:
    """Expressions that skip what stands before the value: `Price: ` gives `^Price: ` and `^.*: `."""
    if not prefix:
        yield "^", 0.0
        return
    word, sign = _ending(prefix)
    if len(prefix) < _LONGEST_LITERAL:
        yield "^" + _general(prefix), 0.05 if ":" in sign or not any(map(str.isalpha, prefix)) else 0.35
        if ":" not in sign and prefix.count(" ") <= 3:
            # Dropping an abbreviation such as `No.` where it stands first can lose nothing else.
            yield f"^(?:{_general(prefix)})?", 0.1 if re.fullmatch(r"[A-Za-z][a-z]{1,3}\. ", prefix) else 0.5
    if word and word + sign != prefix:
        yield f"^.*?{_general(word + sign)}", 0.15 if ":" in sign else 0.45
    if label := re.search(r"(?<=[|;•·] )[^\W\d]+(?: [^\W\d]+){1,2}: $", prefix):
        yield f"^.*?{literal(label[0])}", 0.1
    # Among several labels, only its own tells a value from the others.
    if sign and not (word and ":" in sign and prefix.count(": ") > 1):
        count, vague = prefix.count(sign), 0.5 * sign.isspace()
        through = f".*?{literal(sign)}"
        if count <= _MOST_COUNTED:
            yield "^" + (through if count == 1 else _times(sign, count)), 0.1 + 0.15 * count + vague
        yield f"^.*{literal(sign)}", 0.35 + vague


def _last_rests(prefix: str, value: str) -> Iterator[_Priced]:
    """For a value that ends its text. After `a | b | `, another page may well have a further `| c`."""
    yield "(.+)$", 0.0
    for sign in re.findall(r" [|•·] ", prefix)[-1:]:
        if sign not in value:
            yield f"(.+?)(?:{literal(sign)}|$)", -0.05


def _rests(value: str, suffix: str, shapes: list[_Priced]) -> Iterator[_Priced]:
    """Expressions for the value, in a group, and for what ends it."""
    for shape, cost in shapes:
        yield f"({shape})", cost + (0.0 if re.fullmatch(rf"\W?{_NUMBER}%?", value) else 0.3)
    if re.fullmatch(r" ?\([^()]+\)", suffix):
        # Only the last brackets go: earlier ones are part of a name, as in `Acme (UK) Ltd (3 offers)`.
        yield r"(.+?)(?: ?\([^()]*\))?$", 0.12
    word, sign = (part[::-1] for part in _ending(suffix[::-1]))
    vague = 0.5 * sign.isspace()
    if len(suffix) < _LONGEST_LITERAL:
        # The more words an ending has, the likelier it is this page's own.
        words = 0.15 * max(0, suffix.count(" ") - 3)
        yield f"(.+?){_optional_ending(suffix)}$", 0.4 + words if any(map(str.isalnum, suffix)) else 0.1
    if word:
        stop = literal(sign) + (r"\d" if word[0].isdigit() else literal(word))
        # Where the value is a small part, as a brand is of a title, a text without that word is not one.
        is_part = sign.isspace() and not word[0].isdigit() and len(suffix) > 2 * len(value)
        cost = 0.15 if word[0].isdigit() and sign.isspace() else 0.45
        yield (f"(.+?){stop}" if is_part else f"(.+?)(?:{stop}|$)"), cost
    if sign:
        # The point that ends a sentence is not the one inside a price.
        stop = literal(sign) + r"(?!\d)" * (sign in ".," and not word[:1].isdigit())
        count = value.count(sign)
        body = _times(sign, count) + ".+?" if count else ".+?"
        if count <= _MOST_COUNTED:
            yield f"({body})(?:{stop}|$)", 0.2 + 0.2 * count + vague
        yield f"(.+){stop}", 0.35 + vague


def _optional_ending(suffix: str) -> str:
    """Each part between commas may be absent, and the last word singular: `3 reviews` fits `1 review`."""
    parts = [_general(part) for part in re.split(r"(?=, )", suffix) if part]
    parts[0] = re.sub(r"^,? (?=\w)", ",? ", parts[0])
    parts[-1] += "?" * bool(re.search(r"[a-z]{3}s$", suffix))
    return "".join(f"(?:{part})?" for part in parts)


def _times(sign: str, count: int) -> str:
    """Up to and including so many of the sign. The group is atomic, or a failure takes exponential time."""
    return f"(?>.*?{literal(sign)}){{{count}}}"


def _ending(text: str) -> tuple[str, str]:
    """The last word, and the signs and spaces after it."""
    found = re.match(r"(\W*)(\w*)", text[::-1])
    return (found[2][::-1], found[1][::-1]) if found else ("", "")


def escaped(text: str) -> str:
    """A regular expression for just this text. `re.escape` would escape spaces too, which is hard to read."""
    return printable(re.sub(r"[\\.^$*+?{}\[\]|()/]", r"\\\g<0>", text))


def literal(text: str) -> str:
    """As `escaped`, but a dash between words may have any length, as people type it."""
    return re.sub(" [-–—] ", " [-–—] ", escaped(text))


def _general(text: str) -> str:
    """The text, with any number in place of each of its numbers."""
    return _NUMBER.join(map(literal, re.split(_NUMBER, text)))


def _shape(value: str) -> str:
    """The value, with any number and any word in place of its own."""
    return r"[^\W\d]+".join(map(_general, re.split(r"[^\W\d]+", value)))

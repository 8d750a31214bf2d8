"""The words of HTML-QL, for ply. Every token's value is a syntax node or a `Span`."""

from __future__ import annotations

import json
import re
import unicodedata
import warnings
from typing import Any

from htmlql.facts.grammar_tools import token
from htmlql.facts.model.decimals import WHOLE_NUMBERS
from htmlql.facts.model.objects import Number
from htmlql.facts.regexes import LazyRegex
from htmlql.translator.syntax import Constant, Regex, Span, Variable

# `\w` leaves out combining marks, which accents and the Indic scripts need.
_LETTER = r"[\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0eff]"
_WORD = rf"(?![-.])(?:(?:-+|(?<=\d)\.(?=\d))?{_LETTER}++)+"
_NEXT_WORD = re.compile(rf"[ \t]+({_WORD})")
_NUMBER = re.compile(r"(0|[1-9][0-9]*)(\.[0-9]+)?")
_STRING = r'"(?:\\.|[^"\\\n])*"'
_VARIABLE = r"\$(?:\w+'*)?"
_REGEX = LazyRegex(r"/((?:\\.|\[\^?\]?(?:\\.|[^\]\\\n])*\]|[^/\\\n])*)/(i(?!\w))?")

_KEYWORDS = {"not": "NOT", "in": "IN", "null": "NULL"}
_SIGNS = {
    ":-": "IF", "=>": "ARROW", "⇒": "ARROW", "¬": "NOT", "∈": "IN", "∪": "ADD", "∩": "ADD", "+": "ADD",
    "!=": "COMPARE", "<=": "COMPARE", ">=": "COMPARE", "≠": "COMPARE", "≤": "COMPARE", "≥": "COMPARE",
    "=": "COMPARE", "<": "COMPARE", ">": "COMPARE", "-": "MINUS", "*": "STAR", ":": "COLON", ",": "COMMA",
    "~": "TILDE", "?": "MAYBE", "|": "BAR", "{": "LBRACE", "}": "RBRACE", "[": "LBRACKET", "]": "RBRACKET",
    "(": "LPAREN", ")": "RPAREN",
}  # fmt: skip
_ENDS_A_VALUE = {"VARIABLE", "CONSTANT", "NULL", "ANCHOR", "RPAREN", "RBRACE", "RBRACKET"}
_ADVICE = {
    '"': "close the quotes on the same line, and write a line break as \\n",
    "'": 'texts go in double quotes: "…"',
    "“": 'use plain double quotes: "…"',
    "”": 'use plain double quotes: "…"',
    "!": "write `not` for negation, or `!=`",
    "&": "conditions are separated by commas",
    ";": "a rule ends with a full stop",
}


def _number(digits: str) -> Number:
    """A short whole number is the very object that data files give, which sets and caches find at once."""
    return WHOLE_NUMBERS[digits] if digits.isdecimal() and len(digits) < 20 else Number(digits)


def _span(word: Any) -> Span:
    return Span(word.lexer.source, word.lexpos, word.lexer.lexpos)


def _quoted(span: Span) -> Constant:
    try:
        # A no-break space pasted from a page is a plain one in the page's object.
        text = json.loads(span.text.replace("\xa0", " "), strict=False)
        text.encode()
    except json.JSONDecodeError as error:
        place = Span(span.source, span.start + error.pos, span.start + error.pos + 1)
        raise place.error("this escape is not known", "write a backslash as \\\\") from None
    except UnicodeEncodeError:
        raise span.error("this text holds half of a surrogate pair") from None
    return Constant(span, unicodedata.normalize("NFC", text))


def _regex(span: Span, body: str, flags: int) -> Regex:
    try:
        with warnings.catch_warnings(action="ignore"):
            pattern = re.compile(body, flags)
    except (re.error, OverflowError, RecursionError) as error:
        start = span.start + 1 + (getattr(error, "pos", 0) or 0)
        reason = getattr(error, "msg", error)
        raise Span(span.source, start, start + 1).error(f"bad regular expression: {reason}") from None
    return Regex(span, pattern, tuple(Variable(span, name) for name in pattern.groupindex))


class Words:
    """Stateless: a parse keeps `source`, `depth` (of brackets) and `previous` on its clone of the lexer."""

    tokens = sorted(
        {*_SIGNS.values(), *_KEYWORDS.values(), *_ENDS_A_VALUE}
        | {"FUNCTION", "AT", "REGEX", "SLASH", "DEPTH", "DOT", "END"}
    )

    @token(r"\s+|\#[^\n]*")
    def t_space(self, word: Any) -> None:
        pass

    @token(_VARIABLE)
    def t_VARIABLE(self, word: Any) -> Any:
        word.value = Variable(_span(word), word.value[1:])
        return word

    @token(_STRING)
    def t_quoted(self, word: Any) -> Any:
        word.type, word.value = "CONSTANT", _quoted(_span(word))
        return word

    @token(rf"""[<⟨](?!=)(?:{_VARIABLE}|{_STRING}|(?!["$])[^\s,<>⟨⟩]+|)[>⟩]""")
    def t_ANCHOR(self, word: Any) -> Any:
        span = _span(word)
        inner = Span(span.source, span.start + 1, span.end - 1)
        if inner.text[:1] in ("", "$"):
            word.value = (span, Variable(inner, inner.text[1:]))
        else:
            word.value = (span, _quoted(inner) if inner.text[0] == '"' else Constant(inner, inner.text, True))
        return word

    @token(_WORD)
    def t_bare(self, word: Any) -> Any:
        lexer, text = word.lexer, word.lexer.lexdata
        if word.value in _KEYWORDS or text.startswith("(", lexer.lexpos):
            word.type, word.value = _KEYWORDS.get(word.value, "FUNCTION"), _span(word)
            return word
        words = [word.value]
        while (more := _NEXT_WORD.match(text, lexer.lexpos)) and more[1] not in _KEYWORDS:
            if text.startswith("(", more.end()):
                break
            words.append(more[1])
            lexer.lexpos = more.end()
        joined = unicodedata.normalize("NFC", " ".join(words))
        word.type = "CONSTANT"
        word.value = Constant(_span(word), _number(joined) if _NUMBER.fullmatch(joined) else joined, True)
        return word

    @token(r"@[\w-]+(?::[\w-]+)*")
    def t_AT(self, word: Any) -> Any:
        word.value = _span(word)
        return word

    @token(r"\*\^[0-9]{1,9}")
    def t_DEPTH(self, word: Any) -> Any:
        word.value = _span(word)
        return word

    @token("/")
    def t_SLASH(self, word: Any) -> Any:
        if word.lexer.previous in _ENDS_A_VALUE:
            word.value = _span(word)
            return word
        found = _REGEX.match(word.lexer.lexdata, word.lexpos)
        if not found:
            raise _span(word).error("this regular expression is not closed", "end it with / on the same line")
        word.lexer.lexpos = found.end()
        word.type, word.value = "REGEX", _regex(_span(word), found[1], re.IGNORECASE if found[2] else 0)
        return word

    @token(r"\.")
    def t_DOT(self, word: Any) -> Any:
        following = word.lexer.lexdata[word.lexer.lexpos : word.lexer.lexpos + 1]
        if not word.lexer.depth and following.strip() in ("", "#"):
            word.type = "END"
        word.value = _span(word)
        return word

    @token("|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True))))
    def t_sign(self, word: Any) -> Any:
        sign = word.value
        word.type, word.value = _SIGNS[sign], _span(word)
        if sign in "{[(":
            word.lexer.depth += 1
        elif sign in "}])" and word.lexer.depth:
            word.lexer.depth -= 1
        return word

    def t_error(self, word: Any) -> None:
        character = word.value[0]
        span = Span(word.lexer.source, word.lexpos, word.lexpos + 1)
        if character == '"':
            raise span.error("this text is not closed", _ADVICE[character])
        advice = _ADVICE.get(character, 'put a text that has this character in quotes: "…"')
        raise span.error(f"unexpected character {character!r}", advice)

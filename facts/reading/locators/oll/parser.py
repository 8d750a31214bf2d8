"""The ply lexer and grammar of OLL."""

from __future__ import annotations

import copy
import functools
import re
import unicodedata
from typing import Any, NoReturn

from htmlql.facts.errors import QueryError, did_you_mean
from htmlql.facts.grammar_tools import production, token
from htmlql.facts.reading.locators.oll.syntax import (
    ANY,
    CONTENTS,
    LAST,
    TEXT,
    WORDS,
    Filter,
    Locator,
    PathStep,
    Wildcard,
)

_EXPECTED = {
    "NAME": "a name",
    "NUMBER": "a number",
    "VARIABLE": "a $Variable",
    "PATTERN": "a 'quoted' pattern",
    "ARROW": "`->`",
    "$end": "the end",
}
_FOREIGN = dict.fromkeys("/@", "this looks like XPath: write div.p for div/p, and *.p for //p") | {
    "=": "a filter is written td[class -> 'price']",
    "#": "an id is written div[id -> 'main']; CSS selectors go in css(...)",
    ">": "a child is written ul.li; CSS selectors go in css(...)",
}


def _error(lexer: Any, message: str, start: int, length: int = 1, hint: str = "") -> QueryError:
    return QueryError(message, lexer.lexdata, start, length, hint, "locator")


class Tokens:
    tokens = ("NAME", "NUMBER", "VARIABLE", "PATTERN", "ARROW")
    literals = ".,*()[]|"
    t_ignore = " \t\r\n"
    # A dotted capital I has a combining dot in lower case, and a printed locator must parse again.
    t_NAME = r"[^\W\d](?:[\w:\u0307]|-(?!>))*"  # noqa: N815
    t_NUMBER = r"-?[0-9]{1,18}"  # noqa: N815
    t_VARIABLE = r"\$(?:[^\W\d]\w*'*)?"  # noqa: N815
    t_ARROW = "->|→"  # noqa: N815

    @token(r"""'(?:[^'\\]|\\[\s\S])*'|"(?:[^"\\]|\\[\s\S])*" """)
    def t_PATTERN(self, t: Any) -> Any:  # noqa: N802
        return t

    def t_error(self, t: Any) -> NoReturn:
        sign = t.value[0]
        if sign in "'\"":
            raise _error(t.lexer, "this quote is never closed", t.lexpos)
        raise _error(t.lexer, f"{sign!r} cannot stand in a locator", t.lexpos, hint=_FOREIGN.get(sign, ""))


class Grammar:
    tokens = Tokens.tokens
    start = "path"

    @production("path : reach")
    def p_first(self, p: Any) -> None:
        p[0] = [p[1]]

    @production("path : path '.' reach \n | path ',' reach")
    def p_path(self, p: Any) -> None:
        p[1].append(p[3]._replace(move=p[2]))
        p[0] = p[1]

    @production("reach : step \n | '*' '.' step")
    def p_reach(self, p: Any) -> None:
        p[0] = p[1] if len(p) == 2 else p[3]._replace(deep=True)

    @production("step : NAME filters \n | NAME filters '(' pick ')' filters")
    def p_step(self, p: Any) -> None:
        tag, place = p[1].lower(), (p.lexpos(1), len(p[1]))
        step = PathStep(".", False, tag, p[2], *((p[4], p[6]) if len(p) > 3 else ()))
        if tag in ("html", "head", "body"):
            hint = 'start with a child of the body, or with *.; css("head ...") reaches the head'
            raise _error(
                p.lexer, f"a locator starts inside the body, so it never meets `{tag}`", *place, hint
            )
        if tag == TEXT and any(each.name not in (CONTENTS, WORDS) for each in step.filters + step.checks):
            raise _error(p.lexer, "text has no attributes", *place, "write text[contents -> '...']")
        if tag == LAST and step.pick is not None:
            raise _error(p.lexer, "`last` takes no number", *place, "any(-2) is the child before the last")
        p[0] = PathStep(".", False, ANY, (), -1, step.filters) if tag == LAST else step

    @production("pick : NUMBER")
    def p_number(self, p: Any) -> None:
        p[0] = int(p[1])
        if not p[0]:
            raise _error(p.lexer, "positions count from 1", p.lexpos(1), len(p[1]))

    @production("pick : VARIABLE")
    def p_variable(self, p: Any) -> None:
        p[0] = p[1]

    @production("pick : NAME")
    def p_last(self, p: Any) -> None:
        if p[1].lower() != LAST:
            message = "expected a number, `last` or a $Variable"
            raise _error(p.lexer, message, p.lexpos(1), len(p[1]), did_you_mean([p[1]], "${}".format))
        p[0] = -1

    @production("filters : \n | filters '[' tests ']'")
    def p_filters(self, p: Any) -> None:
        p[0] = () if len(p) == 1 else p[1] + p[3]

    @production("tests : test \n | tests ',' test")
    def p_tests(self, p: Any) -> None:
        p[0] = (p[1],) if len(p) == 2 else (*p[1], p[3])

    @production("test : NAME ARROW patterns")
    def p_test(self, p: Any) -> None:
        p[0] = Filter(p[1].lower(), p[3])

    @production("patterns : PATTERN \n | patterns '|' PATTERN")
    def p_patterns(self, p: Any) -> None:
        p[0] = (_wildcard(p[1]),) if len(p) == 2 else (*p[1], _wildcard(p[3]))

    def p_error(self, t: Any) -> None:
        """ply wants this here; each parse installs a handler that knows its own state."""


def _wildcard(quoted: str) -> Wildcard:
    pieces = [""]
    folded = " ".join(unicodedata.normalize("NFC", quoted[1:-1]).split())
    for escaped, plain in re.findall(r"\\(['\"*\\])|(.)", folded):
        if plain == "*":
            pieces.append("")
        else:
            pieces[-1] += escaped or plain
    return tuple(pieces)


@functools.cache
def _tables() -> tuple[Any, Any]:
    from ply import lex, yacc

    parser = yacc.yacc(module=Grammar(), debug=False, write_tables=False, errorlog=yacc.NullLogger())
    return lex.lex(module=Tokens()), parser


@functools.lru_cache(maxsize=1024)
def parse_locator(text: str) -> Locator:
    """Raises `QueryError`, with the place inside `text`."""
    shared_lexer, shared_parser = _tables()
    lexer, parser = shared_lexer.clone(), copy.copy(shared_parser)

    def refuse(t: Any) -> NoReturn:
        expected = " or ".join(_EXPECTED.get(kind, f"`{kind}`") for kind in parser.action[parser.state])
        if t is None:
            raise _error(lexer, f"the locator ends too soon: expected {expected}", len(text))
        raise _error(lexer, f"unexpected `{t.value}`: expected {expected}", t.lexpos, len(t.value))

    parser.errorfunc = refuse
    lexer.input(text)
    return Locator(tuple(parser.parse(lexer=lexer)))

"""Query text to rules, or an error that says what was expected."""

from __future__ import annotations

import copy
from functools import cache
from typing import Any

from ply import lex, yacc

from htmlql.facts.errors import Expectation, QueryError
from htmlql.facts.limits import Limits
from htmlql.translator.grammar import Grammar, span_of
from htmlql.translator.lexer import Words
from htmlql.translator.syntax import Node, Rule, Source, Span, children

_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_DESCRIPTIONS = {
    "ARROW": "`=>`", "COLON": "`:`", "TILDE": "`~`", "COMPARE": "a comparison", "IN": "`in`", "COMMA": "`,`",
    "BAR": "`|`", "RBRACE": "`}`", "RBRACKET": "`]`", "RPAREN": "`)`", "IF": "`:-`", "END": "a full stop",
}  # fmt: skip


@cache
def _tables() -> tuple[Any, Any]:
    # ply reads `parsetab.py`, and works the tables out again only if the grammar has changed since.
    parser = yacc.yacc(module=Grammar(), debug=False, write_tables=False, errorlog=yacc.NullLogger())
    # `optimize` leaves the checking of the lexer's rules to the tests.
    return lex.lex(module=Words(), optimize=True, lextab=False, errorlog=lex.NullLogger()), parser


def parse(text: str, file: str = "query", max_depth: int = Limits().max_depth) -> list[Rule]:
    source = Source(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), file)
    shared_lexer, shared_parser = _tables()
    lexer, parser = shared_lexer.clone(), copy.copy(shared_parser)
    lexer.source, lexer.depth, lexer.previous = source, 0, None
    lexer.input(source.text)
    read: list[Any] = []

    def next_word() -> Any:
        word = lexer.token()
        if word:
            lexer.previous = word.type
            read.append(word)
        return word

    def refuse(word: Any) -> None:
        raise _syntax_error(source, read, word, _expected(parser, read[:-1] if word else read))

    parser.errorfunc = refuse
    rules: list[Rule] = parser.parse(lexer=lexer, tokenfunc=next_word)
    _check_depth(rules, max_depth)
    return rules


def _check_depth(rules: list[Rule], max_depth: int) -> None:
    level: list[Node] = [child for rule in rules for child in children(rule)]
    for _ in range(max_depth):
        if not (level := [child for node in level for child in children(node)]):
            return
    raise level[0].span.error(f"the query is nested more than {max_depth} deep", "the limit is --max-depth")


def _expected(parser: Any, words: list[Any]) -> set[str]:
    """The tokens that could follow these. LALR's own state would list some that cannot."""

    def after(states: list[int], kind: str) -> list[int] | None:
        while (action := parser.action[states[-1]].get(kind)) is not None:
            if action >= 0:
                states.append(action)
                return states
            rule = parser.productions[-action]
            del states[len(states) - rule.len :]
            states.append(parser.goto[states[-1]][rule.name])
        return None

    states = [0]
    for word in words:
        after(states, word.type)
    return {kind for kind in Words.tokens if after(states.copy(), kind)}


def _syntax_error(source: Source, read: list[Any], word: Any, expected: set[str]) -> QueryError:
    if not read:
        return Span(source, 0, 1).error("the query has no rule", "a rule is `name : {$X} :- $Page : {$X}.`")
    if "VARIABLE" in expected:
        wanted = "a pattern" if "MAYBE" in expected else "a condition" if "NOT" in expected else "a value"
    elif "CONSTANT" in expected:
        wanted = "a number" if "MINUS" in [each.type for each in read[-2:-1]] else "the name of a result"
    else:
        *others, last = [text for kind, text in _DESCRIPTIONS.items() if kind in expected] or ["`(`"]
        wanted = f"{', '.join(others)} or {last}" if others else last
    before = read[:-1] if word else read
    opener = _unclosed(before)
    if word:
        span, hint = span_of(word.value), _advice(before, word, expected)
        found = f"found `{span.text[:40]}`"
        if word.type not in ("RBRACE", "RBRACKET", "RPAREN", "IF") or "COMMA" not in expected:
            opener = None
    else:
        end = span_of(read[-1].value).end
        span, found, hint = Span(source, end, end + 1), "the query ends", ""
    if opener:
        hint = f"the `{opener.text}` at {opener.place} has no `{_CLOSERS[opener.text]}` yet"
    error = span.error(f"expected {wanted}, but {found}", hint)
    error.expected = Expectation(expected, wanted, opener.text + _CLOSERS[opener.text] if opener else "")
    return error


def _unclosed(words: list[Any]) -> Span | None:
    opened: list[Span] = []
    for word in words:
        if word.type in ("LBRACE", "LBRACKET", "LPAREN"):
            opened.append(word.value)
        elif word.type in ("RBRACE", "RBRACKET", "RPAREN"):
            opened.pop()
    return opened[-1] if opened else None


def _advice(before: list[Any], word: Any, expected: set[str]) -> str:
    span = span_of(word.value)
    previous = before[-1] if before else None
    after_bare_word = previous and previous.type == "CONSTANT" and previous.value.bare
    starts_line = previous and "\n" in span.source.text[span_of(previous.value).end : span.start]
    if starts_line and "END" in expected:
        return "a full stop ends a rule, and a comma goes between conditions"
    if span.text == "=" and previous and span_of(previous.value).text == "=":
        return "equality is a single ="
    if word.type == "COMPARE" and "RBRACE" in expected:
        return "between a label and its value, write =>; a comparison goes after the pattern, as a condition"
    if word.type == "TILDE" and "RBRACE" in expected:
        return "inside a pattern, bracket it: ($X ~ pattern)"
    if word.type == "MAYBE" and "NOT" in expected:
        return 'a `?` goes inside the set; for a left join: "file.csv" : {?{Id => $I, Name => $N}}'
    if word.type == "DOT" and "END" in expected:
        return 'put a space after a full stop, and a file name or URL in quotes: "page.html"'
    if word.type in ("NOT", "IN", "NULL") and (after_bare_word or "VARIABLE" in expected):
        return f'`{span.text}` is a keyword; put a text that has it in quotes: "…"'
    if after_bare_word and word.type not in ("VARIABLE", "LBRACE", "IF", "END"):
        return 'put a text with signs other than letters, digits and spaces in quotes: "…"'
    return ""

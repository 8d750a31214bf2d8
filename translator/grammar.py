"""The grammar of HTML-QL, for ply. It is LALR(1) with no conflicts and no precedence table."""

from __future__ import annotations

from typing import Any

from htmlql.facts.grammar_tools import production
from htmlql.facts.model.objects import Number
from htmlql.translator import syntax
from htmlql.translator.lexer import Words
from htmlql.translator.syntax import Call, Constant, Span, Variable
from htmlql.translator.unparse import unparse

_PAPER_SIGNS = {"≠": "!=", "≤": "<=", "≥": ">=", "∈": "in"}


def span_of(value: Any) -> Span:
    """Of a token's value, a node, or a list of nodes by its last."""
    if isinstance(value, Span):
        return value
    if isinstance(value, syntax.Node):
        return value.span
    return span_of(value[-1] if isinstance(value, list) else value[0])


def _whole(p: Any) -> Span:
    return span_of(p[1]).to(span_of(p[len(p) - 1]))


def _negative(span: Span, operand: syntax.Node) -> syntax.Node | None:
    if isinstance(operand, syntax.Anchored) and (label := _negative(span, operand.label)):
        return syntax.Anchored(span, label, operand.anchor)
    if isinstance(operand, Constant) and isinstance(operand.value, Number):
        return Constant(span, Number(operand.value.copy_negate()), True)
    return None


class Grammar:
    tokens = Words.tokens
    start = "query"

    @production("""query : rules
                         | rules END
                   term : sum
                   sum : product
                   product : signed
                   signed : primary
                   primary : VARIABLE
                           | CONSTANT
                           | REGEX
                           | null
                   pattern : simple
                   simple : atom
                   atom : VARIABLE
                        | CONSTANT
                        | REGEX
                        | null
                   terms : some_terms
                         | some_terms COMMA
                   patterns : some_patterns
                            | some_patterns COMMA""")
    def p_itself(self, p: Any) -> None:
        p[0] = p[1]

    @production("""terms :
                   patterns :""")
    def p_no_items(self, p: Any) -> None:
        p[0] = []

    @production("""rules : rule
                   conditions : condition
                   some_terms : term
                   some_patterns : pattern
                   options : pattern""")
    def p_first_item(self, p: Any) -> None:
        p[0] = [p[1]]

    @production("""rules : rules END rule
                   conditions : conditions COMMA condition
                   some_terms : some_terms COMMA term
                   some_patterns : some_patterns COMMA pattern
                   options : options BAR pattern""")
    def p_next_item(self, p: Any) -> None:
        p[1].append(p[3])
        p[0] = p[1]

    @production("""rule : CONSTANT COLON term
                        | CONSTANT COLON term IF conditions""")
    def p_rule(self, p: Any) -> None:
        conditions = tuple(p[5]) if len(p) > 4 else ()
        p[0] = syntax.Rule(_whole(p), str(p[1].value), not p[1].bare, p[3], conditions)

    @production("""rule : FUNCTION LPAREN terms RPAREN COLON term
                        | FUNCTION LPAREN terms RPAREN COLON term IF conditions""")
    def p_file_rule(self, p: Any) -> None:
        if p[1].text != "file" or len(p[3]) != 1:
            raise (
                p[1]
                .to(p[4])
                .error("a rule starts with the name of a result, a quoted file name, or file(name)")
            )
        conditions = tuple(p[8]) if len(p) > 7 else ()
        p[0] = syntax.Rule(_whole(p), f"file({unparse(p[3][0])})", True, p[6], conditions, p[3][0])

    @production("condition : term COLON pattern")
    def p_on_page(self, p: Any) -> None:
        if isinstance(p[1], Constant) and p[1].bare:
            p[0] = syntax.Reads(_whole(p), str(p[1].value), p[3])
        else:
            p[0] = syntax.OnPage(_whole(p), p[1], p[3])

    @production("condition : term TILDE pattern")
    def p_matches(self, p: Any) -> None:
        p[0] = syntax.Matches(_whole(p), p[1], p[3])

    @production("""condition : term COMPARE term
                             | term IN term""")
    def p_comparison(self, p: Any) -> None:
        p[0] = syntax.Comparison(_whole(p), _PAPER_SIGNS.get(p[2].text, p[2].text), p[1], p[3])

    @production("""condition : NOT condition
                   pattern : NOT pattern""")
    def p_not(self, p: Any) -> None:
        p[0] = syntax.Not(_whole(p), p[2])

    @production("""term : sum ARROW term
                   pattern : simple ARROW pattern""")
    def p_pair(self, p: Any) -> None:
        p[0] = syntax.Pair(_whole(p), p[1], p[3])

    @production("""sum : sum ADD product
                       | sum MINUS product
                   product : product STAR signed
                           | product SLASH signed""")
    def p_operation(self, p: Any) -> None:
        p[0] = Call(_whole(p), p[2].text, (p[1], p[3]))

    @production("signed : MINUS signed")
    def p_negation(self, p: Any) -> None:
        p[0] = _negative(_whole(p), p[2]) or Call(_whole(p), "-", (Constant(p[1], Number(0)), p[2]))

    @production("atom : MINUS CONSTANT")
    def p_negative_number(self, p: Any) -> None:
        p[0] = _negative(_whole(p), p[2])
        if p[0] is None:
            raise _whole(p).error("a pattern cannot compute", 'put a text that starts with - in quotes: "…"')

    @production("null : NULL")
    def p_null(self, p: Any) -> None:
        p[0] = Constant(p[1], None)

    @production("primary : FUNCTION LPAREN terms RPAREN")
    def p_call(self, p: Any) -> None:
        p[0] = Call(_whole(p), p[1].text, tuple(p[3]))

    @production("primary : LPAREN term RPAREN")
    def p_bracketed(self, p: Any) -> None:
        p[0] = p[2]
        p[0].span = _whole(p)

    @production("""primary : LBRACE terms RBRACE
                   atom : LBRACE patterns RBRACE""")
    def p_group(self, p: Any) -> None:
        p[0] = syntax.Group(_whole(p), tuple(p[2]))

    @production("primary : LBRACKET terms RBRACKET")
    def p_listing(self, p: Any) -> None:
        p[0] = syntax.Listing(_whole(p), tuple(p[2]))

    @production("""primary : primary ANCHOR
                   simple : atom ANCHOR""")
    def p_link(self, p: Any) -> None:
        p[0] = syntax.Anchored(_whole(p), p[1], p[2][1])

    @production("simple : ANCHOR")
    def p_anchor(self, p: Any) -> None:
        p[0] = syntax.Anchored(_whole(p), Variable(_whole(p), ""), p[1][1])

    @production("atom : LBRACKET patterns RBRACKET")
    def p_neighbours(self, p: Any) -> None:
        p[0] = syntax.Neighbours(_whole(p), tuple(p[2]))

    @production("""atom : LPAREN options RPAREN
                        | LPAREN VARIABLE TILDE options RPAREN""")
    def p_either(self, p: Any) -> None:
        options = p[len(p) - 2]
        inner = syntax.Either(_whole(p), tuple(options)) if len(options) > 1 else options[0]
        p[0] = syntax.Binding(_whole(p), p[2], inner) if len(p) > 4 else inner
        p[0].span = _whole(p)

    @production("""pattern : STAR pattern
                           | DEPTH pattern""")
    def p_anywhere(self, p: Any) -> None:
        depth = p[1].text[2:]
        p[0] = syntax.Anywhere(_whole(p), p[2], int(depth) if depth else None)

    @production("pattern : MAYBE pattern")
    def p_maybe(self, p: Any) -> None:
        p[0] = syntax.Maybe(_whole(p), p[2])

    @production("""pattern : simple DOT
                           | simple DOT pattern""")
    def p_dotted(self, p: Any) -> None:
        p[0] = syntax.Dotted(_whole(p), p[1], p[3] if len(p) > 3 else None)

    @production("pattern : simple COLON pattern")
    def p_follow(self, p: Any) -> None:
        if not isinstance(p[1], syntax.Anchored):
            raise p[2].error(
                "only a link can be followed with `:`", "between a label and its value, write =>"
            )
        p[0] = syntax.Follow(_whole(p), p[1], p[3])

    @production("""locator : FUNCTION LPAREN terms RPAREN
                           | AT""")
    def p_locator(self, p: Any) -> None:
        span = _whole(p)
        kind, arguments = (p[1].text, p[3]) if len(p) > 2 else ("@", [Constant(span, span.text[1:])])
        p[0] = syntax.Locator(span, kind, tuple(arguments), Variable(span, ""))

    @production("""pattern : locator
                           | locator ARROW pattern
                           | locator DOT pattern""")
    def p_located(self, p: Any) -> None:
        p[0] = p[1]
        if len(p) > 2:
            p[0].inner = syntax.Group(p[3].span, (p[3],)) if p[2].text == "." else p[3]
            p[0].span = _whole(p)

    def p_error(self, word: Any) -> None:
        """`parse` replaces this on its copy of the parser, to say what was expected."""

"""Refuses what the grammar lets through but has no meaning: unknown names, and constructs out of place."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import did_you_mean, nearest
from htmlql.facts.predicates.functions import FUNCTIONS
from htmlql.facts.reading.locators import LOCATORS
from htmlql.translator import syntax
from htmlql.translator.passes.check_order import doubtful_order
from htmlql.translator.syntax import AGGREGATES, Call, Constant, Group, Locator, Node, Regex, Rule, Variable

OPERATORS = ("+", "-", "*", "/", "∪", "∩")
RUN_FUNCTIONS = {"page": (1, 1), "status": (1, 1), "position": (1, 1), "submit": (2, 3), "post": (2, 3)}
"""The functions that need the run itself, each with its least and most number of arguments."""
RESERVED_NAMES = (
    "count", "count_distinct", "sum", "min", "max", "avg", "page", "status", "position", "submit",
)  # fmt: skip
"""A user's function may have any other name. One that is added here would break the programs that use it."""

# What Python, SQL and spreadsheets call our functions, where spelling alone would not lead to them.
_NAMED_ELSEWHERE = {
    "int": "number", "float": "number", "decimal": "number", "money": "price", "str": "text",
    "string": "text", "strip": "text", "trim": "text", "len": "length", "size": "length", "mean": "avg",
    "average": "avg", "total": "sum", "urljoin": "url", "loads": "json", "sub": "replace",
    "ifnull": "coalesce", "strptime": "date", "quote": "url_escape",
}  # fmt: skip

_Markup = Literal["page", "element"] | None


def check_rule(rule: Rule, results: Collection[str], own_functions: Collection[str]) -> list[Diagnostic]:
    """Returns warnings."""
    checker = _Checker(results, own_functions)
    if rule.file_name:
        checker.expression(rule.file_name)
    elif rule.is_file and not rule.is_keyed_by_file:
        _check_file_name(rule)
    checker.expression(rule.head, may_aggregate=True)
    for condition in rule.conditions:
        checker.condition(condition)
    return checker.warnings


def check_brackets_agree(rules: list[Rule]) -> None:
    """A list and a set cannot merge into one result."""
    firsts: dict[str, Rule] = {}
    for rule in rules:
        first = firsts.setdefault(rule.name, rule)
        if isinstance(rule.head, syntax.Listing) != isinstance(first.head, syntax.Listing):
            raise rule.head.span.error(
                f"only some rules for `{rule.name}` make a list with […]",
                f"use the same brackets as at {first.head.span.place}",
            )


def _check_file_name(rule: Rule) -> None:
    steps = rule.name.replace("\\", "/").split("/")
    if not steps[0] or not steps[-1].strip(".") or ".." in steps or ":" in steps[0] or "\0" in rule.name:
        span = rule.span._replace(end=rule.span.start + len(rule.name) + 2)
        raise span.error(
            "a quoted head is a file name inside the output folder", "choose it with --output-dir"
        )


def _suggestion(word: str, known: Collection[str], otherwise: str = "") -> str:
    return did_you_mean(nearest(word, known), otherwise=otherwise)


class _Checker:
    def __init__(self, results: Collection[str], own_functions: Collection[str]) -> None:
        self.results = results
        self.own_functions = own_functions
        self.warnings: list[Diagnostic] = []

    def condition(self, node: Node) -> None:
        if isinstance(node, syntax.Not):
            self.condition(node.inner)
        elif isinstance(node, syntax.Reads):
            if node.result not in self.results:
                span = node.span._replace(end=node.span.start + len(node.result))
                advice = f'a page is a variable, as in ${node.result.split()[0]}, or a quoted "URL or path"'
                raise span.error(
                    f"no rule defines `{node.result}`", _suggestion(node.result, self.results, advice)
                )
            self.pattern(node.pattern)
        elif isinstance(node, syntax.OnPage):
            if not isinstance(node.page, Variable):
                self.expression(node.page)
            self.pattern(node.pattern, own_set="page")
        elif isinstance(node, syntax.Matches):
            self.expression(node.subject)
            self.pattern(node.pattern)
        elif isinstance(node, syntax.Comparison):
            self.comparison(node)

    def comparison(self, node: syntax.Comparison) -> None:
        sides = (node.left, node.right)
        for side in sides:
            if isinstance(side, Regex):
                raise side.span.error("a regular expression is a pattern", "match it with ~, as in $X ~ /…/")
            self.expression(side)
        words = [
            side for side in sides if isinstance(side, Constant) and side.bare and syntax.text_constant(side)
        ]
        if node.operator in ("<", "<=", ">", ">="):
            self.warnings += doubtful_order(node)
        if len(words) == 2 and node.operator != "in":
            self.warnings.append(
                node.span.diagnostic(
                    Code.WORDS_COMPARED, f"`{node.span.text}` compares two words", "is a $ missing?"
                )
            )

    def expression(self, node: Node, may_aggregate: bool = False) -> None:
        if isinstance(node, Variable) and not node.name:
            raise node.span.error(
                "`$` has no value here", "give the variable a name, and bind it in a pattern"
            )
        if isinstance(node, Regex):
            raise node.span.error(
                "a regular expression is not a value", "use it in a pattern, or in matches()"
            )
        if isinstance(node, syntax.Listing) and not may_aggregate:
            raise node.span.error(
                "[…] cannot stand here: it gathers a rule's matches in its head",
                "a list is built with braces: {a, b}",
            )
        if isinstance(node, Call):
            self.call(node, may_aggregate)
        elif isinstance(node, syntax.Pair):
            self.expression(node.attribute)
            self.expression(node.value, may_aggregate)
        else:
            for child in syntax.children(node):
                self.expression(child, may_aggregate and isinstance(node, Group | syntax.Listing))

    def call(self, node: Call, may_aggregate: bool) -> None:
        builtin = "" if node.name in self.own_functions else node.name
        if builtin in AGGREGATES and not may_aggregate:
            hint = (
                "compute it in the head of one rule, as in {N => count($X)}, and read that result in another"
            )
            raise node.span.error(f"{node.name}() cannot stand here: it belongs in a head, as a value", hint)
        self.check_arguments(node)
        if node.name == "position" and not isinstance(node.arguments[0], Variable):
            raise node.span.error("position() takes a variable that is bound in a page")
        passes_on = may_aggregate and builtin not in (*AGGREGATES, "status", "submit", "post")
        function = FUNCTIONS.get(builtin)
        for index, argument in enumerate(node.arguments):
            if not (isinstance(argument, Regex) and function and function.regex_at == index):
                self.expression(argument, passes_on and isinstance(argument, Call | syntax.Listing))

    def check_arguments(self, node: Call) -> None:
        if node.name in OPERATORS or node.name in self.own_functions:
            return
        function = FUNCTIONS.get(node.name)
        counts = (1, 1) if node.name in AGGREGATES else RUN_FUNCTIONS.get(node.name)
        if function is None and counts is None:
            span = node.span._replace(end=node.span.start + len(node.name))
            raise span.error(f"there is no function `{node.name}`", self.instead_of(node))
        least, most = counts or (function.least, function.most)  # type: ignore[union-attr]
        if len(node.arguments) < least or (most is not None and len(node.arguments) > most):
            wanted = f"at least {least}" if most is None else least if least == most else f"{least} to {most}"
            plural = "" if (most or least) == 1 else "s"
            raise node.span.error(f"{node.name}() takes {wanted} argument{plural}, not {len(node.arguments)}")
        constants = [
            each.value if isinstance(each, Constant) else each.pattern if isinstance(each, Regex) else ...
            for each in node.arguments
        ]
        if function and (fault := function.check(constants)):
            raise node.span.error(fault)

    def instead_of(self, unknown: Call) -> str:
        name, known = unknown.name, [*FUNCTIONS, *AGGREGATES, *RUN_FUNCTIONS, *self.own_functions]
        if name in LOCATORS:
            return "a locator stands in a pattern"
        if name == "file":
            return "file(name) stands before a rule's colon, in place of the result's name"
        if name.lower() in _NAMED_ELSEWHERE:
            return did_you_mean([_NAMED_ELSEWHERE[name.lower()]])
        (closest,) = nearest(name, known, cutoff=0)
        return _suggestion(name, known, f"the nearest is `{closest}`, and --functions FILE.py adds your own")

    def pattern(self, node: Node, own_set: _Markup = None) -> None:
        """`own_set` says what locators would search if this pattern is a set."""
        if isinstance(node, Group):
            for member in node.members:
                self.member(member, own_set)
        elif isinstance(node, syntax.Not | syntax.Maybe):
            sign = "not" if isinstance(node, syntax.Not) else "?"
            raise node.span.error(f"`{sign}` goes before a whole member of a set", f"write {{{sign} …}}")
        elif isinstance(node, Locator):
            self.locator_kind(node)
            raise node.span.error(
                "a locator is a member of the page's own set, or of the set right after another locator",
                'it searches at any depth, so it needs no *: $Page : {css("li") => {css("a") => $X}}',
            )
        elif isinstance(node, syntax.Follow):
            self.pattern(node.link)
            self.pattern(node.page, own_set="page")
        else:
            for child in syntax.children(node):
                self.pattern(child, own_set if isinstance(node, syntax.Either | syntax.Binding) else None)

    def member(self, node: Node, markup: _Markup) -> None:
        if isinstance(node, syntax.Not | syntax.Maybe) or (markup and isinstance(node, syntax.Either)):
            for child in syntax.children(node):
                self.member(child, markup)
        elif isinstance(node, Locator) and markup:
            self.locator(node, markup)
        else:
            self.pattern(node)

    def locator_kind(self, node: Locator) -> None:
        if node.kind not in LOCATORS:
            advice = "a function stands in a head or a comparison; put a text with brackets in quotes"
            raise node.span.error(
                f"`{node.kind}(` is not a locator", _suggestion(node.kind, LOCATORS, advice)
            )

    def locator(self, node: Locator, markup: _Markup) -> None:
        self.locator_kind(node)
        kind, texts = LOCATORS[node.kind], list(map(syntax.text_constant, node.arguments))
        takes_regex = kind.argument == "text or regular expression"
        if len(texts) != bool(kind.argument) or any(
            text is None and not (takes_regex and isinstance(each, Regex))
            for text, each in zip(texts, node.arguments, strict=True)
        ):
            wanted = f"one quoted {kind.argument}" if kind.argument else "nothing"
            raise node.span.error(f"{node.kind}() takes {wanted}")
        for group in (group for each in node.arguments for group in syntax.variables_in(each)):
            raise group.span.error(f"{node.kind}() binds no groups", "match them in the pattern after =>")
        if kind.is_of_element and markup == "page":
            written = f"@{texts[0]}" if node.kind == "@" else f"{node.kind}(…)"
            raise node.span.error(
                "there is no element here", f'locate one first: css("a") => {{{written} => $X}}'
            )
        if kind.check and texts[0] is not None and (fault := kind.check(texts[0])):
            raise node.arguments[0].span.error(fault)
        inner = node.inner
        if isinstance(inner, Locator):
            self.locator_kind(inner)
            raise inner.span.error(
                "a locator inside another goes in braces", f"write => {{{inner.span.text}}}"
            )
        nested = [] if kind.encloses else [each for each in syntax.walk(inner) if isinstance(each, Locator)]
        if nested and not any(isinstance(each, syntax.Follow) for each in syntax.walk(inner)):
            name = "an attribute" if node.kind == "@" else f"{node.kind}()"
            raise nested[0].span.error(
                f"{name} gives a value, not an element, so no locator stands inside it"
            )
        self.pattern(inner, own_set="element" if kind.encloses else None)

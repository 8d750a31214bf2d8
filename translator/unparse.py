"""Syntax trees to HTML-QL text that parses back to the same tree."""

from __future__ import annotations

import re

from htmlql.facts.model.objects import Attributed, show
from htmlql.facts.model.quoting import printable, quote
from htmlql.facts.regexes import LazyRegex
from htmlql.translator import syntax
from htmlql.translator.syntax import Anchored, Call, Constant, Group, Node, Rule, Variable

_WIDTH = 100
_INDENT = "    "
# How tightly a node binds. It is bracketed where its place asks for more.
_LOOSE, _SUM, _PRODUCT, _LINK, _ATOM = range(5)
_OPERATORS = {"+": _SUM, "-": _SUM, "∪": _SUM, "∩": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_BRACKETED = (Group, syntax.Listing, syntax.Neighbours, syntax.Either, syntax.Binding)
_ATOMS = (Variable, Constant, Call, syntax.Regex, *_BRACKETED)
_BARE_ANCHOR = LazyRegex(r'[^\s,<>⟨⟩"$=][^\s,<>⟨⟩]*')


def unparse(node: Node) -> str:
    """Any node on one line. A rule that is too long for one gets a line for each condition."""
    if not isinstance(node, Rule):
        return _text(node)
    name = quote(node.name) if node.is_file else node.name
    if node.file_name:
        name = f"file({_text(node.file_name)})"
    line = f"{name} : {_text(node.head)}{' :- ' * bool(node.conditions)}{_listed(node.conditions)}."
    if len(line) <= _WIDTH:
        return line
    body = ",".join(f"\n{_INDENT}{_text(each, _INDENT)}" for each in node.conditions)
    return f"{name} : {_text(node.head, _INDENT)}{' :-' * bool(body)}{body}."


def _text(node: Node, indent: str = "") -> str:
    """With an `indent`, a set that is too long for a line gets a line for each member."""
    match node:
        case Variable(_, name):
            return f"${name}"
        case Constant(_, value, bare):
            return quote(value) if isinstance(value, str) and not bare else show(value)
        case syntax.Regex(_, pattern):
            return f"/{_between_slashes(pattern.pattern)}/{'i' * bool(pattern.flags & re.IGNORECASE)}"
        case Anchored(_, label, anchor):
            return f"{'' if syntax.is_wildcard(label) else _operand(label, _ATOM)}<{_anchor(anchor)}>"
        case syntax.Pair(_, attribute, value):
            return f"{_operand(attribute, _SUM)} => {_text(value, indent)}"
        case Group(_, members) | syntax.Listing(_, members):
            opening, closing = ("{", "}") if isinstance(node, Group) else ("[", "]")
            if indent and len(members) > 1 and len(indent + _listed(members)) > _WIDTH:
                deeper = indent + _INDENT
                return opening + ",".join(f"\n{deeper}{_text(each, deeper)}" for each in members) + closing
            return opening + ", ".join(_text(each, indent) for each in members) + closing
        case syntax.Neighbours(_, members):
            return f"[{_listed(members)}]"
        case syntax.Anywhere(_, inner, depth):
            return ("*" if depth is None else f"*^{depth} ") + _text(inner, indent)
        case syntax.Either(_, options):
            return f"({_listed(options, ' | ')})"
        case syntax.Binding(_, variable, inner):
            options = inner.options if isinstance(inner, syntax.Either) else (inner,)
            return f"({_text(variable)} ~ {_listed(options, ' | ')})"
        case syntax.Not(_, inner) | syntax.Maybe(_, inner):
            return ("not " if isinstance(node, syntax.Not) else "?") + _text(inner, indent)
        case syntax.Dotted(_, first, rest):
            left, right = _operand(first, _LINK), _text(rest, indent) if rest else ""
            # A dot between digits would be a decimal point.
            return f"({left}).{right}" if left[-1].isdigit() and right[:1].isdigit() else f"{left}.{right}"
        case syntax.Locator(_, kind, arguments, inner):
            name = (
                f"@{syntax.text_constant(arguments[0])}" if kind == "@" else f"{kind}({_listed(arguments)})"
            )
            return f"{name} => {_text(inner, indent)}"
        case Call(_, sign, (first, second)) if level := _OPERATORS.get(sign):
            return f"{_operand(first, level)} {sign} {_operand(second, level + 1)}"
        case Call(_, name, arguments):
            return f"{name}({_listed(arguments)})"
        case syntax.OnPage(_, Constant(_, str(address)), inner):
            # A bare name would be that of a result.
            return f"{quote(address)} : {_text(inner, indent)}"
        case syntax.OnPage(_, page, inner) | syntax.Follow(_, page, inner):
            return f"{_text(page)} : {_text(inner, indent)}"
        case syntax.Reads(_, result, inner):
            return f"{result} : {_text(inner, indent)}"
        case syntax.Matches(_, subject, inner):
            return f"{_text(subject)} ~ {_text(inner, indent)}"
        case syntax.Comparison(_, sign, first, second):
            return f"{_text(first)} {sign} {_text(second, indent)}"
    raise TypeError(f"a {type(node).__name__} cannot stand inside a rule")


def _listed(nodes: tuple[Node, ...], separator: str = ", ") -> str:
    return separator.join(map(_text, nodes))


def _operand(node: Node, needed: int) -> str:
    level = _LINK if isinstance(node, Anchored) else _ATOM if isinstance(node, _ATOMS) else _LOOSE
    if isinstance(node, Call):
        level = _OPERATORS.get(node.name, _ATOM)
    elif isinstance(node, Constant) and isinstance(node.value, Attributed):
        level = _LOOSE
    return _text(node) if level >= needed else f"({_text(node)})"


def _anchor(node: Node) -> str:
    match node:
        case Variable(_, name):
            return f"${name}" if name else ""
        case Constant(_, str(url), bare):
            return url if bare and url.isprintable() and _BARE_ANCHOR.fullmatch(url) else quote(url)
    raise TypeError("only a variable or a text can stand between < and >")


def _between_slashes(source: str) -> str:
    """Escapes the control characters, and each slash outside a character class."""
    source = re.sub(
        r"(?s)\\?(.)", lambda at: at[0] if printable(at[1]) == at[1] else printable(at[1]), source
    )
    return re.sub(r"(\\.|\[\^?\]?(?:\\.|[^\]\\])*\])|/", lambda found: found[1] or r"\/", source)

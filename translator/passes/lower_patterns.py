"""Patterns to goals over a page's nodes, or over the parts of a value. All that a pattern means is here."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from htmlql.facts.model.objects import Number
from htmlql.facts.reading.locators import LOCATORS
from htmlql.translator import syntax
from htmlql.translator.datalog import READABLE, Atom, Const, Origins, Term, Var
from htmlql.translator.formula import Goal, Negation, Reading
from htmlql.translator.passes.body import Body, MatchPlace
from htmlql.translator.passes.pattern_shapes import (
    focus_of,
    is_whole_list_group,
    label_of,
    needs_whole_list,
    regex_text,
    seeks_fields,
    without_tests,
)
from htmlql.translator.passes.spots import MEMBER, SIDE, Spot, Where
from htmlql.translator.syntax import (
    Anchored,
    Anywhere,
    Binding,
    Constant,
    Either,
    Follow,
    Group,
    Locator,
    Maybe,
    Neighbours,
    Node,
    Not,
    Pair,
    Regex,
    Variable,
    replace,
    text_constant,
)

_STEMS = {Pair: "Field", Group: "Row", Neighbours: "Row", Anchored: "Link", Follow: "Link"}


class PatternLowering:
    def __init__(self, body: Body, address: Callable[[Term, Node], Var]) -> None:
        self.body = body
        self.address = address

    def call(self, spot: Spot, predicate: str, inputs: Sequence[Term] = (), *outputs: Term) -> None:
        name = predicate if spot.in_page else f"part_{predicate}"
        self.body.call(name, (spot.term, *inputs), *outputs, reading=spot.reading)

    def step(self, spot: Spot, predicate: str, pattern: Node | str, *inputs: Term) -> Spot:
        """The spots that a predicate leads to, named after what they should match."""
        if isinstance(pattern, Binding):
            pattern = pattern.variable
        if isinstance(pattern, Variable) and pattern.name:
            stem = f"{self.body.variable(pattern.name).name}_at"
        else:
            stem = pattern if isinstance(pattern, str) else _STEMS.get(type(pattern), "Node")
        found = self.body.fresh(stem, is_node=True) if spot.in_page else self.body.fresh_part(stem)
        self.call(spot, predicate, inputs, found)
        return Spot(found, spot.reading)

    def require_page(self, url: Var) -> None:
        self.body.scope.items.append(Goal(Atom(READABLE, (url,), 1, "stored")))

    def on_page(self, url: Var, origins: Origins, pattern: Node) -> None:
        """Each member of the page's set gets its own page clause, so their cross product is not stored."""

        def start(predicate: str) -> Spot:
            spot = Spot(
                self.body.fresh("Root" if predicate == "page" else "Html", True), Reading(url, origins)
            )
            self.body.scope.items.append(Goal(Atom(predicate, (url, spot.term), 1), spot.reading, opens=True))
            return spot

        self._in_markup(pattern, lambda: start("page"), lambda: start("document"), is_page=True)

    def _in_markup(
        self, pattern: Node, root: Callable[[], Spot], element: Callable[[], Spot], is_page: bool = False
    ) -> None:
        def again(inner: Node) -> None:
            self._in_markup(inner, root, element, is_page)

        def leaf(member: Node) -> None:
            if isinstance(member, Locator):
                self._locate(member, element())
            elif isinstance(member, Either):
                self.body.either(member.options, lambda option: self.members([option], leaf))
            else:
                spot = root()
                if is_page and spot.reading:
                    spot.reading.focus = focus_of(member)
                self.member(member, spot, is_page)

        if isinstance(pattern, Group):
            self.members(pattern.members, leaf, None if is_page else element())
        elif isinstance(pattern, Either):
            self.body.either(pattern.options, again)
        elif isinstance(pattern, Binding) and isinstance(pattern.inner, Group):
            again(pattern.variable)
            again(pattern.inner)
        elif self.body.matters(pattern):
            self.match(pattern, root(), SIDE)

    def _locate(self, locator: Locator, holder: Spot) -> None:
        kind = LOCATORS[locator.kind]
        constants: list[str | None] = []
        for each in locator.arguments:
            constants += (
                (regex_text(each), "regex") if isinstance(each, Regex) else (text_constant(each), "text")
            )
        arguments = list(map(Const, constants[: kind.inputs - 1]))
        element = Spot(self.body.fresh("Element", is_node=True), holder.reading)
        numbers = [self.body.target(number, element.place) for number in locator.numbers]
        self.call(holder, kind.predicate, arguments, element.term, *numbers)
        self._in_markup(locator.inner, lambda: self.step(element, "content", locator.inner), lambda: element)

    def members(self, members: Sequence[Node], leaf: Callable[[Node], None], row: Spot | None = None) -> None:
        """A null has no place, so where a `?` comes first, the place of the `row` orders the matches."""
        binding = [each for each in members if not isinstance(each, Not) and syntax.variables_in(each)]
        if row and row.place and binding and isinstance(binding[0], Maybe):
            names = frozenset[str]().union(*map(syntax.names_in, binding))
            self.body.scope.places.append(MatchPlace(row.place, names, "orders"))
        for member in members:
            if isinstance(member, Not | Maybe):
                lower = self.body.negate if isinstance(member, Not) else self.body.optionally
                lower(member.inner, lambda inner: self.members([inner], leaf))
            else:
                leaf(member)

    def member(self, pattern: Node, holder: Spot, is_page: bool = False, star: Spot | None = None) -> None:
        if isinstance(pattern, Anywhere):
            self._starred_member(pattern, holder, is_page, or_holder=seeks_fields(pattern))
        elif (label := label_of(pattern)) is not None:
            self.match(
                pattern, self.step(holder, "field", pattern, Const(label)), MEMBER._replace(is_labelled=True)
            )
        else:
            # Under `*`, a member would be found both in its list and as a list of one.
            if isinstance(pattern, Variable) and holder.in_page and holder.place and star is None:
                self.body.note_holder(pattern.name, holder.place)
            where = MEMBER._replace(star=star) if is_whole_list_group(pattern) else MEMBER
            self.match(pattern, self.step(holder, "member", pattern), where)

    def _starred_member(self, star: Anywhere, holder: Spot, is_page: bool, or_holder: bool) -> None:
        def admit(row: Spot) -> None:
            if or_holder:
                self._holder_only_as_last_resort(star, holder, row, is_page)
            else:
                self.call(holder, "whole" if needs_whole_list(star.inner) else "below", (row.term,))

        if is_page and star.depth is None and self._from_label(star.inner, holder, admit):
            return
        if or_holder:
            row, where = self._under(star, holder)
            admit(row)
            self.match(star.inner, row, where)
        elif needs_whole_list(star.inner):
            self.match(star, holder, MEMBER)
        else:
            self.match(star, self.step(holder, "member", star), MEMBER)

    def _holder_only_as_last_resort(self, star: Anywhere, holder: Spot, row: Spot, is_page: bool) -> None:
        """Lets `*{A => …, B => …}` match the list in which it stands only if nothing inside that matches.

        Otherwise an order's own total would be found among the totals of its lines.
        """

        def matches_inside(copy: Node) -> None:
            assert isinstance(copy, Anywhere)
            self._call_negated(holder, "below", row.term)
            self._starred_member(copy, holder, is_page, or_holder=False)

        assert isinstance(star.inner, Group)
        # This test runs once for each node with the first label. Starting from the last label avoids
        # walking all those nodes again each time.
        backwards = replace(star, inner=replace(star.inner, members=star.inner.members[::-1]))
        self.body.negate(self.body.apart(without_tests(backwards)), matches_inside)

    def _call_negated(self, spot: Spot, predicate: str, *inputs: Term) -> None:
        self.call(spot, predicate, inputs)
        self.body.scope.items[-1] = Negation(self.body.scope.items[-1:])

    def _under(self, star: Anywhere, spot: Spot) -> tuple[Spot, Where]:
        if star.depth is None:
            return self.step(spot, "inside", star.inner), Where("inside", spot)
        return self.step(spot, "within", star.inner, Const(star.depth)), Where("part", spot)

    def _from_label(self, pattern: Node, root: Spot, admit: Callable[[Spot], None]) -> bool:
        """Starts `*pattern` at the nodes with its label, instead of walking the whole page."""
        if (label := label_of(pattern)) is not None:
            found = self.step(root, "labelled", pattern, Const(label))
            self.match(pattern, found, Where("inside", root, is_labelled=True))
        elif (
            isinstance(pattern, Group)
            and pattern.members
            and (label := label_of(pattern.members[0])) is not None
        ):
            first = self.step(root, "labelled", pattern.members[0], Const(label))
            row = self.step(first, "member_of", pattern)
            admit(row)
            self.match(pattern.members[0], first, MEMBER._replace(is_labelled=True))
            self.members(pattern.members[1:], lambda member: self.member(member, row, star=root), row)
        else:
            return False
        return True

    def match(self, pattern: Node, spot: Spot, where: Where) -> None:
        inner = pattern.inner if isinstance(pattern, Binding) else pattern
        if where.kind == "side" and isinstance(inner, Constant | Regex | Pair | Anchored | Follow):
            spot, where = self.step(spot, "side", pattern), where._replace(kind="part")
        if isinstance(pattern, Variable):
            self._hold(pattern, spot)
        elif isinstance(pattern, Constant | Regex):
            self._text(pattern, spot, where)
        elif isinstance(pattern, Binding):
            self._hold(pattern.variable, spot)
            kind = "part" if where.kind == "inside" else where.kind
            self.match(pattern.inner, spot, where._replace(kind=kind, is_bound=True))
        elif isinstance(pattern, Either):
            self.body.either(pattern.options, lambda option: self.match(option, spot, where))
        elif isinstance(pattern, Pair):
            self._name(pattern.attribute, spot, "attribute", where.is_labelled)
            self.match(pattern.value, self.step(spot, "value", pattern.value), SIDE)
        elif isinstance(pattern, Anchored | Follow):
            self._link(pattern, spot, where)
        elif isinstance(pattern, Anywhere):
            self.match(pattern.inner, *self._under(pattern, spot))
        elif isinstance(pattern, Group):
            if where.star and needs_whole_list(pattern, where.is_bound):
                self.call(where.star, "whole", (spot.term,))
            self.members(pattern.members, lambda member: self.member(member, spot, star=where.star), spot)
        elif isinstance(pattern, Neighbours):
            current = None
            for member in pattern.members:
                following = () if current is None else (current.term,)
                current = self.step(spot, "next_member" if following else "member", member, *following)
                self.match(member, current, MEMBER)

    def _hold(self, pattern: Node, spot: Spot) -> None:
        if self.body.matters(pattern):
            self.call(spot, "holds", (), self.body.target(pattern, spot.place))

    def _name(self, pattern: Node, spot: Spot, role: str, is_labelled: bool) -> None:
        """Matches an attribute or a link's label. A text or regex is tested on the object's own `label`."""
        if isinstance(pattern, Regex) or (
            isinstance(pattern, Constant) and isinstance(pattern.value, str | Number)
        ):
            self._text(pattern, spot, Where("part", is_labelled=is_labelled))
        elif self.body.matters(pattern):
            self.match(pattern, self.step(spot, role, pattern), SIDE)

    def _text(self, pattern: Constant | Regex, spot: Spot, where: Where) -> None:
        if isinstance(pattern, Regex):
            self._regex(pattern, spot, where)
        elif isinstance(pattern.value, str):
            if not where.is_labelled:
                self.call(spot, "label", (Const(pattern.value),))
        elif pattern.value is None:
            self.call(spot, "node", (Const("null"),))
        else:
            found = self.body.fresh("Text")
            self.call(spot, "label" if isinstance(pattern.value, Number) else "holds", (), found)
            self.body.call("equal", (found, Const(pattern.value)), reading=spot.reading)

    def _regex(self, pattern: Regex, spot: Spot, where: Where) -> None:
        expression = Const(regex_text(pattern))
        has_groups = any(map(self.body.matters, pattern.groups))
        if has_groups and where.kind == "inside":
            self.call(spot, "plain")
        text = self.body.fresh("Text")
        self.call(spot, "label", (), text)
        if has_groups:
            groups = [self.body.target(group, spot.place) for group in pattern.groups]
            self.body.call("groups", (text, expression), *groups, reading=spot.reading)
        else:
            self.body.call("found", (text, expression), reading=spot.reading)
        if has_groups or where.is_bound:
            self.body.negate(
                Variable(pattern.span, ""), lambda _: self._part_matches(spot, text, expression, where)
            )

    def _part_matches(self, spot: Spot, text: Var, expression: Const, where: Where) -> None:
        """The regex also matches a part of this line. Negated, so that line and part are not two matches."""
        part = self.body.fresh("Part")
        self.call(spot, "line", (text,), part)
        self.body.call("found", (part, expression), reading=spot.reading)
        if where.kind == "member":
            self._call_negated(spot, "plain")

    def _link(self, pattern: Anchored | Follow, spot: Spot, where: Where) -> None:
        link = pattern.link if isinstance(pattern, Follow) else pattern
        assert isinstance(link, Anchored)
        is_labelled = where.is_labelled and where.kind == "inside"
        if where.kind != "inside":
            spot = self.step(spot, "link", link)
        self._name(link.label, spot, "caption", is_labelled)
        url = self.body.target(link.anchor, spot.place)
        self.call(spot, "anchor", (), url)
        if isinstance(pattern, Follow):
            if spot.place and any(map(self.body.matters, syntax.variables_in(pattern.page))):
                self.body.scope.places.append(MatchPlace(spot.place, frozenset(), "orders"))
            page = self.address(url, link)
            self.require_page(page)
            self.on_page(page, Origins(linked=True), pattern.page)

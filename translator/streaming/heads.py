"""When a head's member is final: no match that comes later could merge into it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from htmlql.facts.errors import QueryError
from htmlql.facts.regrouping.templates import (
    Aggregate,
    Column,
    Computed,
    Fixed,
    ListTemplate,
    Member,
    SetTemplate,
    Summary,
)
from htmlql.translator.datalog import SOURCE, Atom, Clause, Head, Program, Stratum, Var, variables
from htmlql.translator.passes.stratify import HIDDEN
from htmlql.translator.syntax import Span

_Part = Summary | SetTemplate
_STILL_GROWING = "other rules or rounds may add to its inner set"
_HINT = "give each record its page as a field, as in {{Page => $U, …}}, or make the head a list: [{…}]"


def refusal(place: Span, result: str, reason: str, hint: str = "") -> QueryError:
    # A hidden result is named after the user's, followed by its rule's line and column.
    name = result.removeprefix(HIDDEN).rpartition(" ")[0] if result.startswith(HIDDEN) else result
    return place.error(f"`{name}` cannot stream: {reason}", hint or "run it without --stream")


def without_heading(heads: Sequence[Head]) -> tuple[Head, ...] | None:
    """For `{Answer => {...}}`, the heads of the rows inside. None unless every rule has one such heading."""
    names, inner = set(), []
    for head in heads:
        member = head.template
        if _is_record(member) and len(_members(member)) == 1:
            (member,) = _members(member)
        if len(member.attributes) != 1 or not isinstance(name := member.attributes[0], Fixed):
            return None
        is_record = any(field.attributes for field in _members(member)) and name.value != "Answer"
        if is_record or not isinstance(member.tail, SetTemplate | ListTemplate):
            return None
        names.add(name.value)
        inner.append(head._replace(template=member._replace(attributes=())))
    return tuple(inner) if len(names) == 1 else None


def has_one_attribute(heads: Sequence[Head]) -> bool:
    firsts = [member.attributes[:1] for head in heads for member in _members(head.template)]
    names = {first[0].value if first and isinstance(first[0], Fixed) else None for first in firsts}
    return len(names) == 1 and None not in names


def is_list(head: Head) -> bool:
    return isinstance(head.template.tail, ListTemplate)


def is_grouped(head: Head) -> bool:
    """Whether several matches make one member."""
    if isinstance(tail := head.template.tail, ListTemplate):
        return tail.identity is not None
    return any(_open_parts(member) for member in _members(head.template))


def has_aggregate(head: Head) -> bool:
    return any(isinstance(part, Aggregate) for part in _inside(head.template.tail))


def check_heads(
    program: Program,
    stratum: Stratum,
    name: str,
    heads: Sequence[Head],
    growing: Collection[str],
    inputs: Collection[str],
) -> None:
    """Refuses a head whose members could still change after they were given out.

    `growing` has the `inputs`, and what is read from inside their members.
    """
    if (plan := program.results[name]).nesting and not plan.heads:
        first = next(step.clauses[0] for step in stratum.steps if step.predicate == plan.views["growing"])
        raise refusal(first.rule, name, _STILL_GROWING, _HINT)
    for head in heads:
        tail = head.template.tail
        if head.template.attributes or not isinstance(tail, SetTemplate | ListTemplate):
            raise _too_early(program, name, head, [tail], "its head is one value, not a set or a list")
        if is_list(head) != is_list(heads[0]):
            raise refusal(head.rule, name, "one of its heads is a set, and another is a list")
        if not is_grouped(head):
            continue
        parts = [part for member in tail.members for part in _open_parts(member)]
        is_alone = sum(len(_members(each.template)) for each in heads) == 1
        if stratum.is_recursive or not (is_alone or is_list(head)):
            raise _too_early(program, name, head, parts, _STILL_GROWING)
        for clause in (c for step in stratum.steps if step.predicate == head.predicate for c in step.clauses):
            arriving = [atom for atom in clause.body if atom.predicate in growing]
            if not _is_found_at_once(program, clause, tail, parts, arriving, inputs):
                raise _too_early(program, name, head, parts, "a later page may add to its inner set or list")


def _members(member: Member) -> tuple[Member, ...]:
    return member.tail.members if isinstance(member.tail, SetTemplate | ListTemplate) else ()


def _is_record(member: Member) -> bool:
    return not member.attributes and isinstance(member.tail, SetTemplate)


def _open_parts(member: Member) -> list[_Part]:
    """The inner sets and aggregates, which gather several matches."""
    tails = [field.tail for field in _members(member)] if _is_record(member) else [member.tail]
    return [tail for tail in tails if not isinstance(tail, Column | Fixed)]


def _inside(part: _Part) -> Iterator[_Part]:
    yield part
    inner: Sequence[_Part] = ()
    if isinstance(part, SetTemplate | ListTemplate):
        inner = [each for member in part.members for each in (*member.attributes, member.tail)]
    elif isinstance(part, Aggregate | Computed):
        inner = [part.over] if isinstance(part, Aggregate) else part.arguments
    if isinstance(part, ListTemplate):
        inner = [*inner, *map(Column, part.identity or ())]
    for each in inner:
        yield from _inside(each)


def _variables_of(clause: Clause, parts: Sequence[_Part]) -> set[Var]:
    return set(variables(clause.head.arguments[each.number] for each in parts if isinstance(each, Column)))


def _key(program: Program, clause: Clause, template: SetTemplate | ListTemplate) -> set[Var]:
    """The variables that have one value in all the matches of one member."""
    member = template.members[0]
    if isinstance(template, ListTemplate):
        key = _variables_of(clause, list(map(Column, template.identity or ())))
    elif _is_record(member):
        key = _variables_of(clause, [field.tail for field in _members(member)])
    else:
        # As attributes, 7 and "7" are one. No two spellings of a page's address are.
        pages = [atom.arguments[0] for atom in clause.body if atom.predicate in ("address", SOURCE)]
        key = _variables_of(clause, member.attributes).intersection(variables(pages))
    on_pages = {page.clause.head.predicate: page.clause for page in program.page_clauses}
    for atom in (atom for atom in clause.body if atom.predicate in on_pages and not atom.negated):
        # A place tells its page, unless a `?` can leave it null.
        page = on_pages[atom.predicate]
        found = {var for own in page.body if own.kind == "builtin" for var in variables(own.arguments)}
        places = [
            outer for outer, inner in zip(atom.arguments, page.head.arguments, strict=True) if inner in found
        ]
        if any(var.is_node and var in key for var in variables(places)):
            key.update(variables(atom.arguments[:1]))
    return key


def _is_found_at_once(
    program: Program,
    clause: Clause,
    template: SetTemplate | ListTemplate,
    parts: Sequence[_Part],
    arriving: Sequence[Atom],
    inputs: Collection[str],
) -> bool:
    """Whether all the matches of one member arrive together.

    They do in `{{Page => $U, Tags => {$T}}}`, where the page settles the tags, but not in `{$T => {$U}}`.
    """
    if not (key := _key(program, clause, template)):
        return False
    repeating = {
        plan.views.get("in_order") for plan in program.results.values() if any(map(is_list, plan.heads))
    }

    # One member of a result gives many of these rows, with one rank for their set.
    inner = {plan.views.get("unnested_in_order") for plan in program.results.values()}

    def is_one_row(atom: Atom) -> bool:
        ranks = {var for var in variables(atom.arguments) if var.is_node}
        values = set(variables(atom.arguments)) - ranks
        is_told = bool(ranks & key) or (values <= key and atom.predicate not in repeating)
        return is_told and atom.predicate in inputs and atom.predicate not in inner

    others = [atom for atom in arriving if not is_one_row(atom)]
    gathered = [each for part in parts for each in _inside(part)]
    if any(
        isinstance(each, Aggregate) or (isinstance(each, ListTemplate) and each.identity is None)
        for each in gathered
    ):
        return not others
    # Other rows may lead to the member again, if what it gathers does not depend on them.
    reached, size = _variables_of(clause, gathered) - key, -1
    while size != len(reached):
        size = len(reached)
        for own in (set(variables(atom.arguments)) for atom in clause.body):
            reached |= own - key if own & reached else set()
    return all(reached.isdisjoint(variables(atom.arguments)) for atom in others)


def _too_early(program: Program, name: str, head: Head, parts: Sequence[_Part], reason: str) -> QueryError:
    for each in (each for part in parts for each in _inside(part)):
        if isinstance(each, Aggregate):
            place = program.sites.get(each.site, head.rule)
            return refusal(
                place, name, f"{each.name}() needs the whole run", f"run it without --stream; or {_HINT}"
            )
    return refusal(head.rule, name, reason, _HINT)

"""When a head's member is final: no match that comes later could merge into it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from htmlql.facts.errors import QueryError
from htmlql.facts.regrouping.templates import Aggregate, Column, Computed, Fixed, Member, SetTemplate
from htmlql.translator.datalog import Clause, Head, Program, Stratum, Var, variables
from htmlql.translator.syntax import Span

_Part = Column | Fixed | Aggregate | Computed | SetTemplate


def refusal(place: Span, result: str, reason: str, hint: str = "") -> QueryError:
    name = result.lstrip("\0").split(" ")[0] if result.startswith("\0") else result
    return place.error(f"`{name}` cannot stream: {reason}", hint or "run it without --stream")


def without_heading(heads: Sequence[Head]) -> tuple[Head, ...] | None:
    """For `{Answer => {...}}`, the heads of the rows inside. None unless every rule has one such heading."""
    names, inner = set(), []
    for head in heads:
        member = head.template
        if not member.attributes and len(_members(member)) == 1:
            (member,) = _members(member)
        if len(member.attributes) != 1 or not isinstance(name := member.attributes[0], Fixed):
            return None
        is_record = any(field.attributes for field in _members(member)) and name.value != "Answer"
        if is_record or not isinstance(member.tail, SetTemplate):
            return None
        names.add(name.value)
        inner.append(head._replace(template=member._replace(attributes=())))
    return tuple(inner) if len(names) == 1 else None


def has_one_attribute(heads: Sequence[Head]) -> bool:
    firsts = [member.attributes[:1] for head in heads for member in _members(head.template)]
    names = {first[0].value if first and isinstance(first[0], Fixed) else None for first in firsts}
    return len(names) == 1 and None not in names


def is_grouped(head: Head) -> bool:
    return any(_open_parts(member) for member in _members(head.template))


def check_heads(
    program: Program,
    stratum: Stratum,
    name: str,
    heads: Sequence[Head],
    growing: Collection[str],
    inputs: Collection[str],
) -> None:
    """`growing` has the `inputs`, and what is read from inside their members."""
    members = [member for head in heads for member in _members(head.template)]
    for head in heads:
        if head.template.attributes or not isinstance(head.template.tail, SetTemplate):
            raise _too_early(program, name, head, [head.template.tail], "its head is one value, not a set")
        for member in _members(head.template):
            if not (parts := _open_parts(member)):
                continue
            if len(members) > 1 or stratum.is_recursive:
                raise _too_early(program, name, head, parts, "other rules or rounds may add to its inner set")
            for clause in (
                c for step in stratum.steps if step.predicate == head.predicate for c in step.clauses
            ):
                if not _is_found_at_once(clause, member, growing, inputs):
                    raise _too_early(program, name, head, parts, "a later page may add to its inner set")


def _members(member: Member) -> tuple[Member, ...]:
    return member.tail.members if isinstance(member.tail, SetTemplate) else ()


def _is_record(member: Member) -> bool:
    return not member.attributes and isinstance(member.tail, SetTemplate)


def _open_parts(member: Member) -> list[_Part]:
    """The inner sets and aggregates, which gather several matches."""
    tails = [field.tail for field in _members(member)] if _is_record(member) else [member.tail]
    return [tail for tail in tails if not isinstance(tail, Column | Fixed)]


def _inside(part: _Part) -> Iterator[_Part]:
    yield part
    inner: Sequence[_Part] = ()
    if isinstance(part, SetTemplate):
        inner = [each for member in part.members for each in (*member.attributes, member.tail)]
    elif isinstance(part, Aggregate | Computed):
        inner = [part.over] if isinstance(part, Aggregate) else part.arguments
    for each in inner:
        yield from _inside(each)


def _is_found_at_once(
    clause: Clause, member: Member, growing: Collection[str], inputs: Collection[str]
) -> bool:
    """Whether the fields that a group is known by settle all that it gathers, as a page's address does."""

    def variables_of(parts: Sequence[_Part]) -> set[Var]:
        return set(
            variables(clause.head.arguments[each.number] for each in parts if isinstance(each, Column))
        )

    gathered = [each for part in _open_parts(member) for each in _inside(part)]
    arriving = [atom for atom in clause.body if atom.predicate in growing]
    if _is_record(member):
        key = variables_of([field.tail for field in _members(member)])
    else:
        # As attributes, 7 and "7" are one. No two spellings of a page's address are.
        pages = [atom.arguments[0] for atom in clause.body if atom.predicate in ("address", "source")]
        key = variables_of(member.attributes).intersection(variables(pages))
    if any(isinstance(each, Aggregate) for each in gathered):
        return all(
            atom.predicate in inputs and all(var in key or var.is_node for var in variables(atom.arguments))
            for atom in arriving
        )
    reached, size = variables_of(gathered) - key, -1
    while size != len(reached):
        size = len(reached)
        for own in (set(variables(atom.arguments)) for atom in clause.body):
            reached |= own - key if own & reached else set()
    return all(reached.isdisjoint(variables(atom.arguments)) for atom in arriving)


def _too_early(program: Program, name: str, head: Head, parts: Sequence[_Part], reason: str) -> QueryError:
    hint = "stream flat records, or one for each page, with its address as a field: {{Page => $U, …}}"
    for each in (each for part in parts for each in _inside(part)):
        if isinstance(each, Aggregate):
            place = program.sites.get(each.site, head.rule)
            return refusal(
                place, name, f"{each.name}() needs the whole run", f"run it without --stream; or {hint}"
            )
    return refusal(head.rule, name, reason, hint)

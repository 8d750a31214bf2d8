"""`rows-dropped`: a few pages lack a field that the rule requires of the page's own set.

Each member of that set has a page clause, so the clauses' rows tell which page has which field, and no page
is looked at again.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from htmlql.driver.doubts.dropped_cards import MATCHES_FOR_EACH, left_out, required_fields
from htmlql.driver.doubts.rule_watches import PageRead, watches_of
from htmlql.driver.doubts.survey import Survey
from htmlql.engines.relations import Relations
from htmlql.facts.diagnostics import Diagnostic
from htmlql.translator import syntax
from htmlql.translator.datalog import SOURCE, Clause, Const, Head, Stratum, Term
from htmlql.translator.passes.pattern_shapes import label_of
from htmlql.translator.syntax import Anywhere, Group, Locator, Node, OnPage, Pair, names_in, text_constant
from htmlql.translator.unparse import unparse


def dropped_pages(
    stratum: Stratum, reads: Sequence[PageRead], clauses: Mapping[str, Clause], relations: Relations
) -> Iterator[Diagnostic]:
    """`clauses` has each page clause under its predicate."""
    wholes = [set.intersection(*pages.values()) for _, _, pages in reads]
    for (head, variable, pages), whole in zip(reads, wholes, strict=True):
        survey = watches_of(head).survey
        for record in _records_taken_whole(survey):
            if not (having := _pages_by_field(record, pages, clauses)):
                continue
            # Another rule of the result may be there to take just these pages.
            taken = [each for (other, _, _), each in zip(reads, wholes, strict=True) if other is not head]
            asked = _pages_asked(stratum, head, variable, relations)
            lacking: dict[tuple[Node, ...], list[str]] = {}
            for address in sorted(asked.intersection(set.union(*pages.values())).difference(whole, *taken)):
                missing = tuple(field for field in having if address not in having[field])
                if len(missing) == sum(address not in each for each in pages.values()):
                    lacking.setdefault(missing, []).append(address)
            required = set(filter(_takes_any_value, required_fields(survey, record)))
            for missing, addresses in sorted(lacking.items(), key=lambda each: -len(each[1])):
                is_rare = (count := len(addresses)) * MATCHES_FOR_EACH <= len(whole & asked)
                if (
                    is_rare
                    and required.issuperset(missing)
                    and _mark_a_record(having.keys() - missing, missing)
                ):
                    fields = {field: _lacked(field) for field in missing}
                    yield left_out(count, "page" if count == 1 else "pages", fields, addresses)


def _records_taken_whole(survey: Survey) -> Iterator[Group]:
    """The pages' own sets, except where a test of the address or a join picks some pages on purpose."""
    conditions = [
        each
        for each in survey.rule.conditions
        if not isinstance(each, syntax.Reads) and each not in survey.bindings.assignments
    ]
    for condition in conditions:
        if isinstance(condition, OnPage) and isinstance(record := condition.pattern, Group):
            own = names_in(record) | (names_in(condition.page) & survey.bindings.sources)
            others = (each for each in conditions if each is not condition)
            if not any(own & names_in(each.pattern if isinstance(each, OnPage) else each) for each in others):
                yield record


def _pages_by_field(
    record: Group, pages: Mapping[str, set[str]], clauses: Mapping[str, Clause]
) -> dict[Node, set[str]]:
    """The pages that have each field. Empty unless each is sought by just one of the clauses in `pages`."""
    names = {
        field: [name for name in pages if _seeks(clauses[name], _sought(field))]
        for field in filter(_sought, record.members)
    }
    is_clear = all(len(each) == 1 for each in names.values())
    return {field: pages[each[0]] for field, each in names.items()} if is_clear else {}


def _pages_asked(stratum: Stratum, head: Head, variable: Term, relations: Relations) -> set[str]:
    """Page clauses run on other rules' pages too. These are the pages that the variable stood for."""
    (clause, *_) = next(step.clauses for step in stratum.steps if step.predicate == head.predicate)
    if not (sites := _sites_giving(clause, variable)):
        return set(relations[SOURCE].column(0))
    return {
        address
        for step in stratum.steps
        if step.kind == "page" and any(sites & _sites_giving(c, c.head.arguments[0]) for c in step.clauses)
        for address in relations[step.predicate].column(0)
    }


def _sites_giving(clause: Clause, address: Term) -> set[str]:
    return {atom.site for atom in clause.body if atom.predicate == "address" and atom.arguments[1] == address}


def _mark_a_record(present: Collection[Node], missing: Collection[Node]) -> bool:
    """A site's index has a title and an `h1` too, so it takes a label, or two locators, to tell."""
    telling = [field for field in present if _sought(field) != "Title"]
    has_label = any(not isinstance(field, Locator) or field.kind == "near" for field in telling)
    return len(present) >= len(missing) and (has_label or len(telling) > 1)


def _takes_any_value(field: Node) -> bool:
    """A regular expression may be there to refuse some values, and its clause does not tell which it did."""
    return not any(isinstance(node, syntax.Regex) for node in syntax.walk(field))


def _sought(field: Node) -> str:
    """The label or the locator's argument by which a field is found."""
    field = field.inner if isinstance(field, Anywhere) else field
    if isinstance(field, Locator):
        return (text_constant(field.arguments[0]) or "") if field.arguments else ""
    return (label_of(field) or "") if isinstance(field, Pair) else ""


def _lacked(field: Node) -> str:
    """A page may have the label of `*Maker => $Name<$Url>` but no link, so such a field is quoted whole."""
    *_, value = syntax.children(field.inner if isinstance(field, Anywhere) else field)
    return _sought(field) if isinstance(value, syntax.Variable) else unparse(field)


def _seeks(clause: Clause, text: str) -> bool:
    return any(
        isinstance(term, Const) and term.value == text for atom in clause.body for term in atom.arguments
    )

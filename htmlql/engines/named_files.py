"""Makes a file that a rule names as quick to join as a result.

`"roads.csv" : …` is a call that gives the file's address, and a relation with that address in its first
column. The call cannot warn and gives the same for every row, so a plan can do without it.
Nor does it need the loop over a run's sources, if there is only one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from htmlql.engines.census import Census
from htmlql.engines.plans import ANY, renamed
from htmlql.translator.datalog import READABLE, SOURCE, Atom, Const, Term, Var


def names_a_file(atom: Atom) -> bool:
    reference = atom.arguments[0] if atom.predicate == "address" else None
    return isinstance(reference, Const) and type(reference.value) is str


def with_addresses(
    head: Atom, body: Sequence[Atom | None], census: Census, page_of: Callable[[str], str | None]
) -> tuple[Atom, list[Atom | None]]:
    """The clause with each named file's address as a constant. An atom that is no longer needed is None."""
    addresses: dict[Term, Term] = {}
    for atom in filter(names_a_file, filter(None, body)):
        reference, url = atom.arguments
        if isinstance(reference, Const) and (address := page_of(str(reference.value))):
            addresses[url] = Const(address)

    sources = [atom for atom in filter(None, body) if _is_the_only_source(atom, head, body, census)]
    for atom in sources:
        addresses |= zip(atom.arguments, map(Const, *census.relations[SOURCE]), strict=True)

    def rewritten(number: int, atom: Atom) -> Atom | None:
        if atom in sources or (names_a_file(atom) and atom.arguments[1] in addresses):
            return None
        url, atom = next(iter(atom.arguments), ANY), renamed(atom, addresses)
        if atom.kind != "stored" or not isinstance(known := addresses.get(url), Const):
            return atom
        files = census.of(atom.predicate, 0).values()
        if atom.predicate == READABLE and not atom.negated and known.value in files:
            return None
        if files == {known.value} and len(atom.arguments) > 1:
            unread = ANY if atom.negated else Var(f"file_{number}")
            atom = atom._replace(arguments=(unread, *atom.arguments[1:]))
        return atom if atom.negated else atom._replace(inputs=0)

    return renamed(head, addresses), [atom and rewritten(number, atom) for number, atom in enumerate(body)]


def _is_the_only_source(atom: Atom, head: Atom, body: Sequence[Atom | None], census: Census) -> bool:
    """And its address only picks rows. Code that held the address would have to be made for each page."""
    if atom.predicate != SOURCE or atom.negated or len(census.relations[SOURCE]) != 1:
        return False
    url, address = atom.arguments[0], census.of(SOURCE, 0).values()
    return url not in head.arguments and all(
        each.kind == "stored"
        and url not in each.arguments[1:]
        and census.of(each.predicate, 0).values() == address
        for each in filter(None, body)
        if url in each.arguments
    )

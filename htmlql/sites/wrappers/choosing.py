"""The rules, the same in every wrapper, that choose among a field's ways and compare them."""

from __future__ import annotations

from collections.abc import Sequence

from htmlql.sites.locating.published import IGNORED
from htmlql.translator import build
from htmlql.translator.unparse import unparse

_CHOICE = """\
# Of the ways that find just one value, the one with the lowest number counts.
usable : {{Url => $U, Field => $F, Way => $N}} :-
    way : {{Url => $U, Field => $F, Way => $N, Values => $Vs}}, length($Vs) = 1.
best : {{Url => $U, Field => $F, Way => min($N)}} :- usable : {{Url => $U, Field => $F, Way => $N}}.
found : {{Url => $U, Field => $F, Values => $Vs}} :-
    best : {{Url => $U, Field => $F, Way => $N}}, way : {{Url => $U, Field => $F, Way => $N, Values => $Vs}}.
value : {{Url => $U, Field => $F, Value => nth($Vs, 1)}} :-
    found : {{Url => $U, Field => $F, Values => $Vs}}, length($Vs) = 1.

# It is doubted if another way finds only other values, case and punctuation aside.
gist : {{Url => $U, Field => $F, Way => $N, Gists => {replace(lower($V), /IGNORED/, "")}}} :-
    way : {{Url => $U, Field => $F, Way => $N, Values => {$V}}}.
ways-disagree : {concat("ways ", $Best, " and ", $N, " to ", $F, " give different values") => {$U}} :-
    best : {{Url => $U, Field => $F, Way => $Best}},
    gist : {{Url => $U, Field => $F, Way => $Best, Gists => $Ours}},
    gist : {{Url => $U, Field => $F, Way => $N, Gists => $Theirs}},
    length(intersection($Ours, $Theirs)) = 0.""".replace("IGNORED", IGNORED)

_OF_LISTS = """\
usable : {{Url => $U, Field => $F, Way => $N}} :- way : {{Url => $U, Field => $F, Way => $N}}, lists : {$F}.
ways-disagree : {concat("ways ", $Best, " and ", $N, " to ", $F, " differ in length") => {$U}} :-
    best : {{Url => $U, Field => $F, Way => $Best}}, lists : {$F},
    gist : {{Url => $U, Field => $F, Way => $Best, Gists => $Ours}},
    gist : {{Url => $U, Field => $F, Way => $N, Gists => $Theirs}},
    length($Ours) != length($Theirs)."""


def choice_rules(lists: Sequence[str]) -> str:
    """`lists` are the fields that may have several values."""
    if not lists:
        return _CHOICE
    names = unparse(build.rule("lists : $Names.", Names=build.group(*map(build.constant, lists))))
    return f"{_CHOICE}\n\n# For these fields a way may find any number of values.\n{names}\n{_OF_LISTS}"

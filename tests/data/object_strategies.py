"""Random objects, leaning towards the texts that are hard to write down."""

from hypothesis import strategies as st

from htmlql.facts.model.decimals import as_number
from htmlql.facts.model.objects import Attributed, Link, List

AWKWARD = [
    "12",
    "-3.5",
    "0072",
    "null",
    "not",
    "a in b",
    "",
    " a",
    "a  b",
    "a-",
    "a.",
    "#",
    "$X",
    "=>",
    "a=",
    '"',
]
texts = st.one_of(
    st.sampled_from(AWKWARD), st.text('ab1 -._<>,=\\"\n\x1b⟩é', max_size=6), st.text(max_size=8)
)
numbers = st.decimals(-(10**9), 10**9, places=None, allow_nan=False).map(as_number)
objects = st.recursive(
    st.one_of(texts, numbers, st.none()),
    lambda inner: st.one_of(
        st.builds(Link, inner, texts),
        st.builds(Attributed, inner, inner),
        st.lists(inner, max_size=4).map(List),
    ),
    max_leaves=12,
)

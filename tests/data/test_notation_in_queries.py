import re
from unicodedata import is_normalized

from data.object_strategies import objects
from hypothesis import assume, given, settings

import htmlql
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Attributed


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(objects)
def test_a_printed_object_is_an_expression_for_itself(value):
    written = show(value)
    # A query normalises its texts, and leaves null out of the sets that it builds.
    assume(is_normalized("NFC", written) and not re.search("null[,}]", written))
    result = htmlql.query(f"out : {{X => $X}} :- $X = ({written}).", engine="seminaive")
    assert result.value == (Attributed("X", value),)

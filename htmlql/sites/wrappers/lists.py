"""The last touches to a list field's rules: group headings go, and equal members stay."""

from __future__ import annotations

import re
from collections.abc import Sequence

from htmlql.sites.locating.contest import FieldRule
from htmlql.sites.locating.readings import FieldScope, InSchema
from htmlql.sites.locating.trimming import NO_COLON, NO_GROUP_NAME


def polished(rule: FieldRule, scopes: Sequence[FieldScope], examples: Sequence[str]) -> FieldRule:
    reading, cut, _ = rule.way
    lists = [[value for hit in reading.hits(scope) for value in cut.apply(hit.text)] for scope in scopes]
    members = [member for each in lists for member in each]
    # Among names, a word in capitals is a member like another. Among quantities, it heads a group.
    are_quantities = 2 * sum(any(map(str.isdigit, member)) for member in members) > len(members)
    for guard in () if cut.keep else (NO_COLON, NO_GROUP_NAME)[: 1 + are_quantities]:
        dropped = {member for member in members if not re.match(guard, member)}
        # A later page may have groups though these have none. Published lists seldom name theirs.
        is_needed = dropped or (are_quantities and not isinstance(reading, InSchema))
        if is_needed and 2 * len(dropped) < len(members) and dropped.isdisjoint(examples):
            rule = rule._replace(way=rule.way._replace(cut=cut._replace(keep=guard)))
    # A page may have the whole list twice, once for printing, and then its first member comes again.
    is_doubled = any(each.count(each[0]) > 1 and 3 * len(set(each)) < 2 * len(each) for each in lists if each)
    return rule._replace(repeats=not is_doubled and not rule.is_part)

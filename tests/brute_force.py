"""The language's definitions, read directly: it shares nothing with the translator but the parser."""

from htmlql.facts.model.objects import Attributed, Line, Link, List, Number, text_of
from htmlql.translator import syntax as s
from htmlql.translator.parse import parse


def canonical(value):
    """Equal objects have one canonical form."""
    if isinstance(value, List):
        return frozenset(map(canonical, value))
    if isinstance(value, Link):
        return ("link", canonical(value.label), value.url)
    if isinstance(value, Attributed):
        return ("attributed", canonical(value.attribute), canonical(value.value))
    return str(value) if isinstance(value, Number) else value


def members(value, place):
    return [(m, (*place, i)) for i, m in enumerate(value)] if isinstance(value, List) else [(value, place)]


def parts(value, place):
    if isinstance(value, Attributed):
        return [(value.attribute, (*place, 0)), (value.value, (*place, "value"))]
    if isinstance(value, Link):
        return [(value.label, (*place, 0))]
    return members(value, place) if isinstance(value, List) else []


def inside(value, place, depth):
    yield value, place
    depth -= isinstance(value, Attributed)
    for part in parts(value, place) if depth >= 0 else ():
        yield from inside(*part, depth)


def texts(value, accepts, parts_are_tried=True):
    """The texts by which a constant or a regular expression matches."""
    if isinstance(value, Link | Attributed):
        name = value.label if isinstance(value, Link) else value.attribute
        faces = [name, *name] if isinstance(name, List) else [name]
        return [text for face in faces for text in texts(face, accepts)]
    if isinstance(value, Line):
        gives_way = parts_are_tried and any(texts(part, accepts) for part in value)
        return [value.text] if accepts(value.text) and not gives_way else []
    return [str(value)] if isinstance(value, str | Number) and accepts(str(value)) else []


class Reader:
    """A state is (bindings, put_off): `not` and `?` wait until all else in their scope has matched."""

    def __init__(self, pages):
        self.pages = pages
        self.results = {}

    def bind(self, variable, value, place, state):
        bindings, put_off = state
        if variable.name in bindings:
            if canonical(bindings[variable.name][0]) == canonical(value):
                yield state
        else:
            yield (bindings | {variable.name: (value, place)} if variable.name else bindings), put_off

    def side(self, pattern, value, place, state):
        inner = pattern.inner if isinstance(pattern, s.Binding) else pattern
        if isinstance(pattern, s.Either):
            for option in pattern.options:
                yield from self.side(option, value, place, state)
            return
        yield from self.match(pattern, value, place, state)
        if isinstance(value, List) and not isinstance(
            inner, s.Variable | s.Group | s.Neighbours | s.Anywhere
        ):
            for member in members(value, place):
                yield from self.match(pattern, *member, state)

    def match(self, pattern, value, place, state, as_member=False, wholes=None):
        if isinstance(pattern, s.Variable):
            yield from self.bind(pattern, value, place, state)
        elif isinstance(pattern, s.Constant):
            if texts(value, lambda text: text == str(pattern.value), parts_are_tried=False):
                yield state
        elif isinstance(pattern, s.Regex):
            if texts(
                value, pattern.pattern.search, parts_are_tried=not (as_member and isinstance(value, Line))
            ):
                yield state
        elif isinstance(pattern, s.Binding):
            for bound in self.bind(pattern.variable, value, place, state):
                yield from self.match(pattern.inner, value, place, bound, as_member, wholes)
        elif isinstance(pattern, s.Either):
            for option in pattern.options:
                yield from self.match(option, value, place, state, as_member)
        elif isinstance(pattern, s.Pair) and isinstance(value, Attributed):
            attribute, held = parts(value, place)
            for named in self.side(pattern.attribute, *attribute, state):
                yield from self.side(pattern.value, *held, named)
        elif isinstance(pattern, s.Anchored | s.Follow):
            yield from self.link(pattern, value, place, state)
        elif isinstance(pattern, s.Anywhere):
            wholes = whole_places(value, place) if judges_whole_list(pattern.inner) else None
            for found, at in inside(value, place, 99 if pattern.depth is None else pattern.depth):
                if wholes is None or at in wholes:
                    yield from self.match(pattern.inner, found, at, state, wholes=wholes)
        elif isinstance(pattern, s.Group):
            yield from self.all_of(
                [self.in_set(member, value, place, wholes) for member in pattern.members], state
            )
        elif isinstance(pattern, s.Neighbours):
            row = members(value, place)
            for start in range(len(row) - len(pattern.members) + 1):
                steps = [
                    lambda state, p=p, m=m: self.match(p, *m, state, as_member=True)
                    for p, m in zip(pattern.members, row[start:], strict=False)
                ]
                yield from self.all_of(steps, state)

    def link(self, pattern, value, place, state):
        link = pattern.link if isinstance(pattern, s.Follow) else pattern
        candidates = members(*parts(value, place)[0]) if isinstance(value, Attributed) else [(value, place)]
        for found, at in candidates:
            for labelled in (
                self.side(link.label, found.label, (*at, 0), state) if isinstance(found, Link) else ()
            ):
                for anchored in self.bind(link.anchor, found.url, at, labelled):
                    if link is pattern:
                        yield anchored
                    elif found.url in self.pages:
                        yield from self.side(pattern.page, self.pages[found.url], (found.url,), anchored)

    def in_set(self, pattern, value, place, wholes=None):
        def some_member(state):
            if isinstance(pattern, s.Not | s.Maybe):
                yield state[0], (*state[1], (pattern, self.in_set(pattern.inner, value, place, wholes)))
            elif (
                isinstance(pattern, s.Anywhere)
                and judges_whole_list(pattern.inner)
                and len(place) > 0
                and (place[0] != "result" or len(place) > 2)
            ):
                yield from self.match(pattern, value, place, state)
            else:
                if seeks_fields(pattern) and not self.matches_inside(pattern, value, place):
                    yield from self.match(pattern.inner, value, place, state)
                guard = wholes if isinstance(pattern, s.Group) and judges_whole_list(pattern) else None
                for member, at in members(value, place):
                    if guard is None or at in guard:
                        yield from self.match(pattern, member, at, state, True, guard)

        return some_member

    def matches_inside(self, star, value, place):
        """Whatever the rule binds elsewhere, and leaving aside `not`, `?` and the pages behind links."""
        return any(any(self.match(unfollowed(star), *member, ({}, ()))) for member in members(value, place))

    def all_of(self, steps, state):
        states = [state]
        for step in steps:
            states = [after for before in states for after in step(before)]
        return states

    def settle(self, step, bindings):
        """The bindings of every match, once what was put off has had its turn."""
        for found, put_off in step((bindings, ())):
            candidates = [found]
            for pattern, inner in sorted(put_off, key=lambda entry: isinstance(entry[0], s.Not)):
                if isinstance(pattern, s.Not):
                    candidates = [
                        each for each in candidates if not any(True for _ in self.settle(inner, each))
                    ]
                else:
                    nulls = dict.fromkeys(positive_names(pattern.inner), (None, None))
                    candidates = [
                        m for each in candidates for m in list(self.settle(inner, each)) or [nulls | each]
                    ]
            yield from candidates

    def condition(self, node):
        def holds(state):
            bindings = state[0]
            inner = node.inner if isinstance(node, s.Not) else node
            if isinstance(inner, s.OnPage) and inner.page.name not in bindings:
                for url in self.pages:
                    yield from holds((bindings | {inner.page.name: (url, (url, "source"))}, state[1]))
            elif isinstance(inner, s.OnPage) and address(bindings[inner.page.name][0]) not in self.pages:
                return
            elif isinstance(node, s.Not):
                yield bindings, (*state[1], (node, self.condition(inner)))
            elif isinstance(node, s.OnPage):
                url = address(bindings[node.page.name][0])
                yield from self.side(node.pattern, self.pages[url], (url,), state)
            elif isinstance(node, s.Reads):
                yield from self.side(node.pattern, self.results[node.result], ("result", node.result), state)
            else:
                value, place = bindings[node.subject.name]
                yield from self.side(node.pattern, value, ("~", node.span.start, place), state)

        return holds

    def matches(self, rule):
        steps = list(map(self.condition, rule.conditions))
        found = self.settle(lambda state: self.all_of(steps, state), {})
        return list({repr(sorted(each.items())): each for each in found}.values())


def address(value):
    return value.url if isinstance(value, Link) else value if isinstance(value, str) else None


def seeks_fields(pattern):
    def is_field(member):
        if isinstance(member, s.Either | s.Binding):
            return all(map(is_field, member.options if isinstance(member, s.Either) else [member.inner]))
        return isinstance(member, s.Pair) and isinstance(member.attribute, s.Constant | s.Regex)

    fields = pattern.inner if isinstance(pattern, s.Anywhere) else None
    return isinstance(fields, s.Group) and fields.members and all(map(is_field, fields.members))


def unfollowed(pattern):
    return pattern.link if isinstance(pattern, s.Follow) else s.with_children(pattern, unfollowed)


def judges_whole_list(pattern):
    if isinstance(pattern, s.Binding):
        return isinstance(pattern.inner, s.Group)
    return isinstance(pattern, s.Group) and any(
        isinstance(m, s.Not | s.Maybe) or (isinstance(m, s.Group) and judges_whole_list(m))
        for m in pattern.members
    )


def alike(first, second):
    if isinstance(first, Attributed) and isinstance(second, Attributed):
        return {*texts(first, len, False)} & {*texts(second, len, False)}
    return isinstance(first, Link) and isinstance(second, Link)


def whole_places(value, place):
    """Of lists, of values, and of lone fields beside records that have one like them."""
    found = {place}
    for holder, at in inside(value, place, 99):
        found |= {(*at, "value")} | ({at} if isinstance(holder, List) else set())
        fields = [field for row, _ in members(holder, at) if isinstance(row, List) for field in row]
        found |= {spot for member, spot in members(holder, at) if any(alike(member, each) for each in fields)}
    return found


def positive_names(pattern):
    if isinstance(pattern, s.Variable):
        return [pattern.name] if pattern.name else []
    return (
        []
        if isinstance(pattern, s.Not)
        else [n for child in s.children(pattern) for n in positive_names(child)]
    )


def fill(template, bindings):
    if isinstance(template, s.Variable):
        return bindings[template.name][0]
    if isinstance(template, s.Call):
        value = fill(template.arguments[0], bindings)
        return None if value is None else text_of(value)
    if isinstance(template, s.Pair):
        return Attributed(fill(template.attribute, bindings), fill(template.value, bindings))
    if isinstance(template, s.Group):
        return List(m for m in (fill(member, bindings) for member in template.members) if m is not None)
    return template.value


def grouped(records):
    """Records of the form {K => key} or {K => key, V => value}, or {K => key, Vs => {…}}, which merge."""
    found = {}
    for record in records:
        if record[-1].attribute == "Vs":
            found.setdefault(record[0], {}).update(dict.fromkeys(record[-1].value))
        else:
            found[record] = None
    return List(
        key if inner is None else List([key, Attributed("Vs", List(inner))]) for key, inner in found.items()
    )


def answer(text, pages):
    """Each result, for rules that are written stratum by stratum. A count or a list is its whole head."""
    reader, rules = Reader(pages), parse(text)
    for name in dict.fromkeys(rule.name for rule in rules):
        own = [rule for rule in rules if rule.name == name]
        if isinstance(own[0].head, s.Listing):
            reader.results[name] = List(fill(own[0].head.members[0], each) for each in reader.matches(own[0]))
            continue
        if s.has_aggregate(own[0].head):
            counted = own[0].head.members[0].value.arguments[0]
            total = sum(fill(counted, match) is not None for match in reader.matches(own[0]))
            reader.results[name] = List([Attributed("N", Number(total))])
            continue
        reader.results[name], before = List(), None
        while canonical(reader.results[name]) != before:
            before = canonical(reader.results[name])
            filled = [fill(rule.head.members[0], match) for rule in own for match in reader.matches(rule)]
            reader.results[name] = grouped(filled)
    return reader.results

"""From the edits of one page to rules for all pages like it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from htmlql.facts.errors import UsageError
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Attributed, Link, List, Object, labels_of, text_of
from htmlql.sites.locating.indexed_page import Page, spans
from htmlql.sites.locating.readings import label_path
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.ways import is_on
from htmlql.sites.wrappers.differences import Edit, Slot, differences
from htmlql.sites.wrappers.editing import IndexPath, chain, places
from htmlql.translator.build import NOWHERE, condition, constant, group, pair, variable
from htmlql.translator.syntax import Anchored, Node, Rule
from htmlql.translator.unparse import unparse

Path = tuple[str, ...]


class EditRules:
    """Generalises edits: a position becomes a path of labels, and a text copied from the page a field."""

    def __init__(self, template: Template) -> None:
        self.rules: dict[str, None] = {}
        self.wanted: dict[str, dict[Page, Sequence[str]]] = {}
        """The fields that the rules read, with their examples."""
        self.lists: set[str] = set()
        self.pointed: dict[Page, list[str]] = {}
        """The labels at which each page was edited."""
        self._template = template
        self._conditions: list[Node] = []

    def add(self, page: Page, edited: Object) -> None:
        edits = differences(page.value, edited)
        if not edits:
            raise UsageError(f"the edited object is the same as that of {page.name}")
        self.pointed.setdefault(page, [])
        for edit in edits:
            self._conditions = []
            alike = {
                each.at for each in edits if each.at and each._replace(at=None) == edit._replace(at=None)
            }
            parts = self._at(page, edit, alike) if edit.at else []
            if edit.action == "rename":
                parts.append(pair("To", constant(edit.value)))
            elif edit.action == "replace" and edit.at:
                parts.append(pair("With", self._replacement(page, edit.at, edit.value)))
            elif edit.action == "add":
                parts.append(pair("Object", self._template_of(page, edit.value, "new")))
            parts += self._destination(page, edit.to) if edit.to else []
            rule = Rule(NOWHERE, edit.action, False, group(group(*parts)), tuple(self._conditions))
            self.rules[unparse(rule)] = None

    def _at(self, page: Page, edit: Edit, alike: set[IndexPath]) -> list[Node]:
        assert edit.at
        target = chain(page.value, edit.at)[-1]
        paths = self._paths(page, edit.at)
        label = paths[0][-1]
        if self._is_data(page, target, label):
            return [pair("At", self._field(page, f"{edit.action} {len(self.rules) + 1}", [label], False))]
        reached = {path: set(places(page.value, path)) for path in paths}
        if edit.action != "replace" and len(reached[paths[0]]) > 1 and reached[paths[0]] <= alike:
            return [_part("At", *paths[0]), _part("Every", "yes")]
        if unique := [path for path in paths if len(reached[path]) == 1]:
            return [_part("At", *self._surest(unique))]
        narrowest = min(paths, key=lambda path: len(reached[path]))
        is_column = isinstance(target, Attributed) and target.joint is None
        if edit.action in ("rename", "delete") and (is_column or reached[narrowest] <= alike):
            return [_part("At", *narrowest), _part("Every", "yes")]
        raise UsageError(f"cannot learn to {edit.action} {show(label)}: no labels tell it from its namesakes")

    def _paths(self, page: Page, place: IndexPath) -> list[Path]:
        """The paths of labels that lead to the place, shortest first."""
        objects = chain(page.value, place)
        own = labels_of(objects[-1])
        if not own:
            raise UsageError(
                f"cannot learn an edit of {show(objects[-1])[:60]}: it has no label to be found by"
            )
        self.pointed[page].append(own[0])
        outer = [labels[0] for each in objects[:-1] if (labels := labels_of(each))][-5:]
        return [(*some, own[0]) for size in range(4) for some in list(combinations(outer, size))[::-1]]

    def _surest(self, paths: list[Path]) -> Path:
        """The path that matches exactly once on the most pages."""
        return max(
            paths, key=lambda path: sum(len(places(page.value, path)) == 1 for page in self._template.pages)
        )

    def _is_data(self, page: Page, target: Object, label: str) -> bool:
        """Whether the label is this page's own text, such as a product's name, and so must be learned."""
        others = [other for other in self._template.pages if other is not page]
        is_label = isinstance(target, Attributed) and target.joint != " "
        shared = sum(bool(places(other.value, [label])) for other in others)
        return not is_label and len(others) > 1 and not shared and is_on(page, label)

    def _destination(self, page: Page, slot: Slot) -> list[Node]:
        path: Path = ()
        if slot.under:
            paths = self._paths(page, slot.under)
            unique = [each for each in paths if len(places(page.value, each)) == 1]
            if not unique:
                raise UsageError(f"cannot learn to put anything under {show(paths[0][0])}: it has namesakes")
            path = self._surest(unique)
        new = () if slot.group is None else (text_of(slot.group),)
        under = [_part("Under", *path, *new)] if path or new else []
        if slot.under and self._is_data(page, chain(page.value, slot.under)[-1], path[-1]):
            heading = self._field(page, f"heading {len(self.rules) + 1}", path[-1:], False)
            under = [pair("Under", pair(heading, constant(new[0])) if new else heading)]
        return under + [_part("Before", label) for label in labels_of(slot.before)[:1]]

    def _replacement(self, page: Page, place: IndexPath, value: Object) -> Node:
        target = chain(page.value, place)[-1]
        label = labels_of(target)[0]
        read = len(self._conditions)
        written = self._template_of(page, value, f"new {label}" if isinstance(target, Attributed) else "new")
        if isinstance(target, Attributed) and len(self._conditions) == read:
            # Nothing on the page leads to this value, so it is right only where the old one is the same.
            self._conditions.append(condition("$U : {*$Label => $Old}", Label=constant(label)))
            self._conditions.append(condition("text($Old) = $Text", Text=constant(text_of(target.value))))
        return written

    def _template_of(self, page: Page, value: Object, name: str) -> Node:
        """The object, with a variable for each text that came from the page."""
        if isinstance(value, Attributed):
            inside = self._template_of(page, value.value, f"{name} {text_of(value.attribute)}")
            return pair(constant(value.attribute), inside)
        if isinstance(value, Link):
            label, is_data = self._template_of(page, text_of(value), name), is_on(page, value.url)
            url = self._field(page, f"{name} address", [value.url], False) if is_data else constant(value.url)
            return Anchored(NOWHERE, label, url)
        if not isinstance(value, List):
            text = text_of(value)
            return self._field(page, name, [text], False) if text and is_on(page, text) else constant(value)
        texts = [each for each in value if isinstance(each, str) and each]
        if texts and len(texts) == len(value) and any(is_on(page, text) for text in texts):
            return self._field(page, name, texts, True)
        self._refuse_data_as_names(page, value)
        inner = (
            self._template_of(page, each, name + f" {n}" * (not isinstance(each, Attributed)))
            for n, each in enumerate(value, 1)
        )
        return group(*inner)

    def _refuse_data_as_names(self, page: Page, value: List) -> None:
        """`Austria => "784 km"` would be learned as an attribute `Austria` for every country."""
        pairs = [each for each in value if isinstance(each, Attributed) and isinstance(each.attribute, str)]
        for text in map(page.search.contents, page.texts):
            inside = [
                each for each in pairs if spans(text_of(each.attribute), text) and text_of(each.value) in text
            ]
            if len(inside) > 1 and not any(
                self._template.is_wording(text_of(each.attribute)) for each in inside
            ):
                raise UsageError(
                    f"cannot learn {show(inside[0])}: the name of a new attribute is the same on every page,"
                    " and this one is part of the page's data; give the names and the values as two lists"
                )

    def _field(self, page: Page, name: str, values: Sequence[str], many: bool) -> Node:
        self.wanted.setdefault(name, {})[page] = values
        if many:
            self.lists.add(name)
        value = variable(f"V{len(self._conditions) + 1}")
        text = "found : {{Field => $F, Values => $V}}" if many else "value : {{Field => $F, Value => $V}}"
        self._conditions.append(condition(text, F=constant(name), V=value))
        return value


def _part(*texts: str) -> Node:
    """A part of an edit's record, such as `At => Economy => Exports`."""
    return label_path(texts[:-1], constant(texts[-1]))

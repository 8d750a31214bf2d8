"""Penalties for a way whose values look right, but are cut short, struck out or headings."""

from __future__ import annotations

import re
from collections.abc import Sequence

from htmlql.facts.predicates.functions.money import FORMERLY
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import INLINE
from htmlql.sites.locating.forms import ONE_AMOUNT
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.panels import Panel
from htmlql.sites.locating.places import Occurrence
from htmlql.sites.locating.proposals import forms_of
from htmlql.sites.locating.readings import ByLabel, ByLocator, FieldScope, Hit
from htmlql.sites.locating.teasers import in_teasers
from htmlql.sites.locating.template import singular
from htmlql.sites.locating.traits import is_named
from htmlql.sites.locating.trimming import cuts_short, is_numeric, shapes_of
from htmlql.sites.locating.ways import Way

_FORMERLY = re.compile(rf"(?i)(?:{FORMERLY})\W*")
_FORMER_CLASS = re.compile(rf"(?i)(?<![a-z])(?:{FORMERLY}|old|original|compare)(?![a-z])")
_LAST_WORD = re.compile(r"\b[a-z]+ $")


class Damage:
    """The penalties for one single-valued field.

    What the examples themselves do is not penalised: if one is a struck-out price, so may the others be.
    """

    def __init__(self, examples: Sequence[str], are_amounts: bool) -> None:
        self._are_amounts = are_amounts
        shapes = (shape for value in examples for shape, _ in shapes_of(value, value))
        self._shape = "|".join(shapes) if all(map(is_numeric, examples)) else ""
        self._lead_ins: set[str] = set()
        self._most_dropped = 0
        self._is_piece = self._is_cell = self._is_header = False
        self.is_teaser = False
        self._is_old: set[bool] = set()
        self._endings: tuple[str, ...] = ()
        self._labels: set[str] = set()
        self._page_labels: set[str] = set()
        self._panel = Panel()

    def note_cell(self, cell: str, value: str) -> None:
        """An ending that the user left out of a cell, such as `, Ltd`, is unwanted in other rows too."""
        if ending := re.search(r"(, [^\W\d]{3,}?)s?$", cell.partition(value)[2]):
            self._endings += (ending[1], ending[1] + "s")
        self._is_cell |= cell == value
        self._note_dropped(cell, value)

    def _note_dropped(self, text: str, value: str) -> None:
        self._most_dropped = max(self._most_dropped, len(_words_after(text, value)))
        if value in text and not self._are_amounts:
            self._lead_ins.add(text.partition(value)[0])

    def _drops_more(self, text: str, value: str) -> bool:
        """Whether more words are cut from its front than from the examples': `AG No.` for `No.`."""
        dropped = text.partition(value)[0]
        return dropped not in self._lead_ins and any(
            re.fullmatch(rf"[^\W\d][^\d,;:]* {re.escape(each)}", dropped)
            for each in self._lead_ins
            if any(map(str.isalpha, each))
        )

    def _drops_other_parts(self, text: str, value: str) -> bool:
        """Whether the sign that set the examples off stands inside this value, which loses a part by it.

        `Ames v. Board, Appellant` teaches to cut at a comma, but not in `Bell v. Warden, Elm County Jail`.
        """
        tail = _words_after(text, value)
        if not self._most_dropped and any(map(str.isdigit, "".join(tail))):
            return True
        if self._shape:
            return False
        sentences = max((each.count(". ") for each in self._lead_ins), default=0)
        return (self._most_dropped == 1 and len(tail) > 3) or text.partition(value)[0].count(
            ". "
        ) > sentences > 0

    def _follows_other_word(self, text: str, value: str) -> bool:
        """Whether it ends another phrase than the examples did: `per curiam` where they had `by Lund`."""
        known = {word for each in self._lead_ins for word in _LAST_WORD.findall(each)}
        own = _LAST_WORD.findall(text.partition(value)[0])
        return len(known) == 1 and not self._shape and not known.issuperset(own)

    def _is_under_other_label(self, page: Page, way: Way, node: Node) -> bool:
        """Whether a way from one label has run on to the value of another.

        An author with no label may be "the paragraph after `Cost:`". On a page with no author, that is
        `Binding: board`.
        """
        label = _label_before(page, node) if way.reading.label and not any(self._labels) else ""
        return label in self._page_labels and label != way.reading.label

    def _lacks_its_label(self, scope: FieldScope, way: Way, node: Node) -> bool:
        """Whether a value that always had a label is found by its position, where that label is absent."""
        reading, labels = way.reading, set(map(singular, self._labels))
        if scope.start or not labels or "" in labels or not isinstance(reading, ByLocator):
            return False
        counts = any(isinstance(step.pick, int) and step.pick > 1 for step in reading.locator.steps)
        if singular(reading.label) in labels or (is_named(reading) and not counts and not reading.label):
            return False
        return singular(_label_before(scope.page, node)) not in labels

    def note_example(self, scope: FieldScope, place: Occurrence, value: str) -> None:
        """Notes which of the faults the example has too."""
        self._is_piece |= cuts_short(place.text, value) or _runs_on(scope.page, place.node, value)
        self._is_old.add(is_old_price(scope.page, place.node, value))
        self._note_dropped(place.text, value)
        self._is_header |= _is_column_header(place.node)
        self._labels.add(_label_before(scope.page, place.node))
        self._panel.note_example(scope, place.node)
        if not scope.start:
            self.is_teaser |= place.node in in_teasers(scope.page)
            self._page_labels |= {
                words for text, words in scope.page.words.items() if scope.page.has_colon(text)
            }
        if scope.start and place.text == value:
            self._is_cell |= forms_of(scope.page, place.node, scope.start)[0].tag == "td"

    def of(self, scope: FieldScope, way: Way, reached: list[Hit], values: list[Hit]) -> float:
        """The penalty for the first fault found. `reached` are the texts before the cut, `values` after."""
        if not values:
            return 0.6 * any(cell_texts(scope, way))
        value, node = values[0]
        if not scope.start and not self.is_teaser and node in in_teasers(scope.page):
            return 1.0
        if self._panel.is_other_fact(scope.page, reached[0], value):
            return 1.0
        if value.endswith(self._endings):
            return 0.5
        if way.cut.keep and (self._drops_more(reached[0].text, value) or not re.search(self._shape, value)):
            return 0.5
        text = reached[0].text
        if way.cut.keep and (self._follows_other_word(text, value) or _splits_brackets(text, value)):
            return 1.0
        if way.cut.keep and not self._are_amounts and self._drops_other_parts(text, value):
            return 0.5
        rests = (cell.removeprefix(value) for cell in cell_texts(scope, way))
        if self._is_cell and not way.cut.keep and any(_goes_on(rest, value) for rest in rests):
            return 0.5
        if node and self._is_old != {is_old_price(scope.page, node, value)} and len(self._is_old) == 1:
            return 1.0
        if self._are_amounts and not re.match(ONE_AMOUNT, value):
            return 0.2
        if node and not self._is_header and _is_column_header(node):
            return 1.0
        if self._is_cell and node and _cell_has_more(scope.page, node, value):
            return 0.5
        if node and (
            self._is_under_other_label(scope.page, way, node) or self._lacks_its_label(scope, way, node)
        ):
            return 0.5
        is_cut = bool(way.cut.keep) and cuts_short(reached[0].text, value) and value in reached[0].text
        return 0.5 * (not self._is_piece and (is_cut or bool(node and _runs_on(scope.page, node, value))))


def cell_texts(scope: FieldScope, way: Way) -> list[str]:
    """The whole of the cell that a way by a column reads."""
    if scope.row is None or not isinstance(way.reading, ByLabel):
        return []
    return [hit.text for hit in way.reading._replace(part="whole").hits(scope)]


def is_old_price(page: Page, node: Node, value: str) -> bool:
    """Whether the value's first text is struck out, follows a word such as `Was`, or has such a class."""
    own = [text for text in page.inside(node)[:8] if page.words[text] in value or value in page.words[text]]
    for text in own[:1]:
        lead_in = page.words[text].partition(value)[0] if page.words[text] not in value else ""
        words = [lead_in] if any(map(str.isalpha, lead_in)) else map(page.words.get, page.before(text, 1))
        classes = (each.attributes.get("class") or "" for each in text.ancestors()[:3] if page.size(each) < 2)
        is_called_old = any(_FORMERLY.fullmatch(each or "") for each in words)
        return text in page.struck or is_called_old or any(map(_FORMER_CLASS.search, classes))
    return False


def _label_before(page: Page, node: Node) -> str:
    return next((page.words[text] for text in page.before(node, 1) if page.has_colon(text)), "")


def _words_after(text: str, value: str) -> list[str]:
    return re.findall(r"\w+", text.partition(value)[2])


def _splits_brackets(text: str, value: str) -> bool:
    return value.count("(") != value.count(")") and text.count("(") == text.count(")")


def _is_column_header(node: Node) -> bool:
    return any(each.attributes.get("role") == "columnheader" for each in [node, *node.ancestors()[:2]])


def _cell_has_more(page: Page, node: Node, value: str) -> bool:
    """Whether its table cell goes on with another such value."""
    cells = [outer for outer in node.ancestors()[:3] if outer.tag == "td"][:1]
    rest = (text for cell in cells for text in page.after(node, 1) if cell.holds(text))
    return any(_goes_on(page.words[text], value) for text in rest)


def _goes_on(rest: str, value: str) -> bool:
    """Whether the rest of a cell starts with another such value, as in `24-101, 24-102`."""
    first = rest.lstrip(" ,;&").split(", ")[0]
    return bool(first) and resemblance(first, value) > 0.8


def _runs_on(page: Page, node: Node, value: str) -> bool:
    """Whether a figure goes on in the next element, as a price does whose cents are raised."""
    if not value[-1].isdigit():
        return False
    lines = [outer for outer in node.ancestors()[:3] if outer.tag in INLINE][-1:]
    return any(re.search(re.escape(value) + r"[.,]\d", page.search.contents(line)) for line in lines)

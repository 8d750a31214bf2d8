"""A program on one page that is already at hand, as wrappers need."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from htmlql.driver.evaluation import Evaluation
from htmlql.driver.page_work import PageAnswer, PageJob, PageWorker, as_markup
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.page_view import PageView
from htmlql.translator.datalog import Program

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup


class _OnePage:
    """A world with one source, in which no link leads anywhere."""

    def __init__(self, program: Program, view: PageView) -> None:
        self.sources: Sequence[str] = [view.url]
        self._program = program
        self._view = view

    def address(self, reference: str) -> str | None:
        return reference.partition("#")[0]

    def load(self, numbers: Mapping[str, int]) -> Iterator[PageAnswer]:
        if self._view.url in numbers:
            everything = tuple(range(len(self._program.page_clauses)))
            worker = PageWorker(PageJob(self._program))
            yield worker.answer_with_nodes(self._view, numbers[self._view.url], everything)[0]

    def status(self, addresses: Sequence[str]) -> Mapping[str, int | None]:
        return {}

    def submit(self, requests: Sequence[tuple[str, Object, str | None]]) -> Sequence[str | None]:
        return [None] * len(requests)


def answer_page(
    program: Program, address: str, page: Markup | Object, converted: tuple[Object] | None = None
) -> dict[str, Object]:
    """Every result. `converted` stands for the page's object, where the caller has it or has adjusted it."""
    markup = as_markup(page)

    def whole() -> Object:
        return converted[0] if converted else markup.convert() if markup else page  # type: ignore[return-value]

    evaluation = Evaluation(program, _OnePage(program, PageView(address, markup, whole))).run()
    return {name: answer.value for name, answer in evaluation.answers.items()}

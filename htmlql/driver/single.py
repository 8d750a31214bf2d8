"""Runs a program on pages that are already read, with no web, for wrappers and standalone scripts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from htmlql.driver.evaluation import Evaluation
from htmlql.driver.page_loader import ClauseChooser
from htmlql.driver.page_work import PageAnswer, PageJob, PageWorker, as_markup, text_task
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.page_view import PageView
from htmlql.facts.predicates.text_pages import is_text_page
from htmlql.translator.datalog import Program

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup


class OfflineWorld:
    """A `World` that fetches nothing. `web` is as in a standalone script, and needs only its sources."""

    def __init__(
        self, job: PageJob, web: Mapping[str, Any], view_of: Callable[[str], PageView | None]
    ) -> None:
        self.sources: Sequence[str] = web["sources"]
        self._addresses: Mapping[str, str | None] = web.get("addresses", {})
        self._statuses: Mapping[str, int | None] = web.get("statuses", {})
        self._replies = web.get("replies", {})
        self._posts = web.get("posts", {})
        self._view_of = view_of
        self._worker = PageWorker(job)
        self._clauses_for = ClauseChooser(job.program, self.sources, self.address)

    def address(self, reference: str) -> str | None:
        return self._addresses.get(reference, reference.partition("#")[0])

    def load(self, numbers: Mapping[str, int]) -> Iterator[PageAnswer]:
        for address, number in numbers.items():
            if view := self._view_of(address):
                yield self._worker.answer_with_nodes(view, number, self._clauses_for(address))[0]
            elif is_text_page(address):
                yield self._worker.answer(text_task(address, number, self._clauses_for(address)))

    def status(self, addresses: Sequence[str]) -> Mapping[str, int | None]:
        return self._statuses

    def submit(self, requests: Sequence[tuple[str, Object, str | None]]) -> Sequence[str | None]:
        return [self._replies.get((page, show(fields), button)) for page, fields, button in requests]

    def post(self, requests: Sequence[tuple[str, Object, str | None]]) -> Sequence[str | None]:
        return [self._posts.get((address, show(data), how)) for address, data, how in requests]


def answer_page(
    program: Program, address: str, page: Markup | Object, converted: tuple[Object] | None = None
) -> dict[str, Object]:
    """Every result. `converted` stands for the page's object, where the caller has it or has adjusted it."""
    markup = as_markup(page)

    def whole() -> Object:
        return converted[0] if converted else markup.convert() if markup else page  # type: ignore[return-value]

    views = {address: PageView(address, markup, whole)}
    evaluation = Evaluation(program, OfflineWorld(PageJob(program), {"sources": [address]}, views.get)).run()
    return {name: answer.value for name, answer in evaluation.answers.items()}

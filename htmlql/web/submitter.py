"""One run's forms and POSTs: reading forms from their pages, and sending each request once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256

from htmlql.facts.errors import PageError, SourceError, UsageError
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.formats.kinds import declared_kind
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.read import read
from htmlql.web.addresses import canonical, is_remote, shown
from htmlql.web.dispatch import Dispatcher
from htmlql.web.forms.filling import Answers
from htmlql.web.forms.model import Form, forms_of
from htmlql.web.forms.posting import graphql_error, is_graphql, prepare_post
from htmlql.web.forms.submission import Submission, answers_in, prepare
from htmlql.web.outcome import ENDLESS_REDIRECTS, MAX_REDIRECTS, Outcome, failed


class Submitter:
    def __init__(self, dispatcher: Dispatcher, reading: ReadSettings, *, by_hand: bool = False) -> None:
        self._dispatcher = dispatcher
        self._reading = reading
        self._by_hand = by_hand
        self._sent: dict[tuple[str, str, bytes], str] = {}
        self._namesakes: Counter[str] = Counter()
        self._mistakes: dict[tuple[str, Object, str | None], int] = {}
        self._first_mistake: UsageError | None = None
        self._form_pages: set[str] = set()
        self._forms: Callable[[str], list[Form] | Outcome] = lru_cache(maxsize=16)(self._read_forms)

    def for_rules(self, requests: Sequence[tuple[str, Object, str | None]]) -> list[str | None]:
        """Each reply's address, or None for a form that cannot be sent, which leaves the run incomplete."""
        addresses: list[str | None] = []
        for asked in requests:
            page, fields, button = asked
            address = None
            forms = self._forms(page)
            if isinstance(forms, list):
                try:
                    address = self._send(prepare(forms, answers_in(fields), button))
                except UsageError as error:
                    self._note_mistake(asked, error, _unsendable(page, error))
            addresses.append(address)
        self._dispatcher.require_something()
        return addresses

    def post(self, asked: tuple[str, Object, str | None]) -> str | None:
        try:
            address = self._send(prepare_post(*asked))
        except UsageError as error:
            self._note_mistake(asked, error, UsageError(f"cannot post to {shown(asked[0])}: {error}"))
            return None
        if is_graphql(asked[1]):
            self._check_graphql(address)
        return address

    def _check_graphql(self, address: str) -> None:
        _, outcome = next(self._dispatcher.outcomes([address]))
        # A reply that cannot be loaded fails where it is read.
        with suppress(PageError):
            if outcome.content and (error := graphql_error(outcome.content.load(self._reading.limits).body)):
                self._dispatcher.count(address, failed(error))

    def _note_mistake(
        self, asked: tuple[str, Object, str | None], mistake: UsageError, in_full: UsageError
    ) -> None:
        self._first_mistake = self._first_mistake or in_full
        number = self._mistakes.setdefault(asked, len(self._mistakes) + 1)
        self._dispatcher.count(f"{asked[0]} (unsent form {number})", failed(str(mistake)))

    def require_some_use(self) -> None:
        """If a run sent no form and read no other page, it has no partial answer: the query is wrong."""
        if self._first_mistake and not self._sent:
            others = self._dispatcher.summary.addresses_read() - self._form_pages
            if not any(is_remote(address) or declared_kind("", address) == "html" for address in others):
                raise self._first_mistake

    def for_user(self, page: str, answers: Answers, button: str | None) -> str:
        """Sends a form for `Session.submit`. Unlike in a rule, any failure is raised."""
        forms = self._forms(page)
        if isinstance(forms, Outcome):
            raise SourceError(f"{shown(page)}: {forms.reason}")
        try:
            address = self._send(prepare(forms, answers, button))
        except UsageError as error:
            raise _unsendable(page, error) from None
        for _, outcome in self._dispatcher.outcomes([address]):
            if outcome.content is None:
                raise SourceError(f"the form on {shown(page)} got no usable reply: {outcome.reason}")
        return address

    def _read_forms(self, page: str) -> list[Form] | Outcome:
        address = page
        for _ in range(MAX_REDIRECTS):
            self._form_pages.add(address)
            outcome = self._dispatcher.form_page(address, by_hand=self._by_hand)
            self._dispatcher.count(address, outcome)
            if outcome.content is None:
                return outcome
            try:
                document = outcome.content.load(self._reading.limits)
                markup = read(document, self._reading)
                if not isinstance(markup, Markup):
                    return []
                onward = canonical(markup.refresh() or "") or address
                leads_to_a_file = is_remote(address) and not is_remote(onward)
                if onward in (address, document.url) or leads_to_a_file:
                    return forms_of(markup)
            except PageError as error:
                outcome = failed(str(error))
                break
            address = onward
        else:
            outcome = ENDLESS_REDIRECTS
        self._dispatcher.count(page, outcome)
        return outcome

    def _send(self, submission: Submission) -> str:
        request = submission.request
        key = request.method, request.url, sha256(request.body or b"").digest()
        if key not in self._sent:
            address = self._address_for(submission)
            is_left_to_the_crawl = submission.is_plain_link and not self._by_hand
            if is_remote(address) and not is_left_to_the_crawl and not self._dispatcher.is_archived(address):
                named = submission._replace(address=address)
                address = self._dispatcher.crawler.submit(named, by_hand=self._by_hand)
            self._dispatcher.scope.replies_to_forms.add(address)
            self._sent[key] = address
            if not is_left_to_the_crawl:
                # A POST that failed leaves the run incomplete even if no rule reads its reply.
                self._dispatcher.count(*next(self._dispatcher.outcomes([address])))
        return self._sent[key]

    def _address_for(self, submission: Submission) -> str:
        """Requests with one address, as with two passwords, get `-2`, `-3`..., in a replay as well."""
        address, is_archived = submission.address, self._dispatcher.is_archived
        if submission.is_plain_link:
            return address
        if submission.former_address and not is_archived(address) and is_archived(submission.former_address):
            address = submission.former_address
        self._namesakes[address] += 1
        return address if self._namesakes[address] == 1 else f"{address}-{self._namesakes[address]}"


def _unsendable(page: str, mistake: UsageError) -> UsageError:
    return UsageError(f"cannot submit a form on {shown(page)}: {mistake}")

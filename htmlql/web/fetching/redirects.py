"""Following a request through its redirects."""

from __future__ import annotations

from collections.abc import Callable

from htmlql.web.addresses import is_remote, origin_of, shown
from htmlql.web.landings import is_sign_in
from htmlql.web.messages import Request
from htmlql.web.outcome import ENDLESS_REDIRECTS, MAX_REDIRECTS, Cause, Outcome, skipped
from htmlql.web.scope import Scope

_CONTENT_HEADERS = ("accept", "content-type")


def follow(scope: Scope, request: Request, hop: Callable[[Request], Outcome]) -> Outcome:
    passed: list[str] = []
    outcome = Outcome("skipped")
    while len(passed) <= MAX_REDIRECTS:
        if not is_remote(request.url):
            return skipped(Cause.OUT_OF_SCOPE, status=outcome.status)
        if refusal := scope.refusal(request.url):
            detour = f" (it redirects to {shown(request.url)})" if passed else ""
            outcome = skipped(refusal.reason.cause, refusal.reason.detail + detour, outcome.status)
        else:
            outcome = hop(request)
        if outcome.location is None:
            return outcome._replace(landed=request.url) if passed else outcome
        passed.append(request.url)
        request = _onward(request, outcome, passed)
    return ENDLESS_REDIRECTS


def may_show_a_choice(address: str, request: Request) -> bool:
    """Whether the reply to this redirected request may depend on what `address` put in the session."""
    is_on_site = bool(request.via) and origin_of(request.via) == origin_of(request.url)
    return is_on_site and request.url != address and not is_sign_in(address, request.url, None)


def _onward(request: Request, redirect: Outcome, passed: list[str]) -> Request:
    url = redirect.location or ""
    # The reply may depend on the redirect before it, as when that sets a cookie and leads back here.
    is_personal = redirect.cookies is not None or url in passed
    variant = " ".join([request.variant, request.url]) if is_personal else request.variant
    via = request.via or (request.url if is_personal else "")
    onward = Request(url, cookies=request.cookies + (redirect.cookies or ()), variant=variant, via=via)
    if redirect.status not in (307, 308) and request.method != "GET":
        return onward
    # Another site gets the same body, but not the headers that were meant for the first.
    is_same_site = url.startswith(f"{origin_of(request.url)}/")
    kept = {
        name: value
        for name, value in request.headers.items()
        if is_same_site or name.lower() in _CONTENT_HEADERS
    }
    return onward._replace(method=request.method, headers=kept, body=request.body)

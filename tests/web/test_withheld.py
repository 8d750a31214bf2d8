"""Replies with status 200 that are not all of what was asked for."""

import pytest
from web_server import reply

import htmlql


def doubts(result):
    return [(each.code, each.occurrences) for each in result.diagnostics if each.severity == "doubt"]


@pytest.mark.parametrize(
    ("title", "is_a_check"),
    [
        ("Just a moment...", True),
        ("\n  Robot Check ", True),
        ("Are you a robot?", True),
        ("Just a moment in the sun: a novel", False),
        ("How to pass a robot check", False),
    ],
)
def test_a_check_for_robots_among_pages_that_were_read(serve, title, is_a_check):
    site = serve({"/1": "<b>Price:</b> 5", "*": f"<title>{title}</title>", "/robots.txt": 404})
    sources = [f"{site.url}/{number}" for number in (1, 2, 3)]
    result = htmlql.query("out : [$P] :- $U : {*Price => $P}.", *sources, cache=False)
    assert (result.to_python(), doubts(result)) == (["5"], [("page-blocked", 2)] if is_a_check else [])


@pytest.mark.parametrize(
    ("pages", "is_doubted"), [([1], True), ([2], False), ([1, 2], False), ([2, 1], False)]
)
def test_an_api_that_pages_by_its_link_header(serve, tmp_path, pages, is_doubted):
    as_json = {"content_type": "application/json", "cache_control": "max-age=60"}
    onward = '</items?page=2>; rel="Next", </items?page=2>; rel="last"'
    first, last = reply('[{"id": 1}]', link=onward, **as_json), reply('[{"id": 2}]', **as_json)
    site = serve({"/items?page=1": first, "/items?page=2": last})
    sources = [f"{site.url}/items?page={number}" for number in pages]
    for cached in (0, len(pages)):
        result = htmlql.query("out : [$I] :- $U : {*id => $I}.", *sources, cache=tmp_path, connections=1)
        assert (result.to_python(), result.summary.cached) == (pages, cached)
        assert doubts(result) == [("chain-broken", 1)] * is_doubted


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ('{"data": [{"id": 1}], "links": {"next": "SITE\\/items?page=2"}}', ["chain-broken"]),
        ('{"data": [{"id": 1}], "_links": {"next": {"href": "/items?page=2"}}}', ["chain-broken"]),
        ('{"data": [], "next": "SITE/items?page=2"}', []),
        ('{"id": 1, "replies": {"data": [7], "next": "SITE/replies?page=2"}}', []),
        ('{"id": 1, "next": null}', []),
        ('{"id": 1, "next": "SITE/posts/2"}', []),
        ('{"ok": false, "error": "ratelimited"}', ["page-blocked"]),
        ('{"error": {"code": 8, "message": "Quota exceeded"}}', ["page-blocked"]),
        ('{"results": [], "error_message": "You have exceeded your quota"}', ["page-blocked"]),
        ('{"jsonrpc": "2.0", "id": 1, "error": {"message": "rate limit"}}', ["page-blocked"]),
        ('{"id": 7, "state": "failed", "error": "disk quota exceeded"}', []),
        ('{"detail": "Quotation for a roof"}', []),
        ('{"error": "page out of range"}', []),
        ('{"id": 1, "error": null, "rate_limit": 60}', []),
        ('{"logs": [{"id": 1, "error": "rate limit"}]}', []),
    ],
)
def test_an_api_whose_body_names_a_next_page_or_refuses(serve, body, codes):
    site = serve({})
    site.routes["/items"] = reply(body.replace("SITE", site.url), content_type="application/json")
    result = htmlql.query("out : [$I] :- $U : {*id => $I}.", f"{site.url}/items", cache=False)
    assert [code for code, _ in doubts(result)] == codes


@pytest.mark.parametrize(("words", "codes"), [(5, ["page-blocked"]), (2000, [])])
def test_an_article_about_an_error_is_not_that_error(serve, words, codes):
    site = serve({"/": "<title>429 Too Many Requests</title>" + "word " * words})
    result = htmlql.query("out : [$T] :- $U : {Title => $T}.", f"{site.url}/", cache=False)
    assert [code for code, _ in doubts(result)] == codes

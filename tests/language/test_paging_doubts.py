"""Paging that stops while the page's own pager goes on, and true last pages that look as if it did."""

import pytest
from web_server import Site, reply

import htmlql

BY_LABEL = "{*Next<$N>}"
BY_CLASS = '{css("li.on a") => {@href => $N}}'
LINK = "<li class=on><a href=/2>Next</a></li>"


@pytest.fixture(scope="module")
def site():
    server = Site({})
    yield server
    server.stop()


def doubts(site, pattern, *bodies):
    for number, body in enumerate(bodies, 1):
        rows = "" if "<h1>" in body else f"<h3>Tool {number}</h3>"
        site.routes[f"/{number}"] = f"<title>Tools</title><a href=/about>About</a>{rows}<div>{body}</div>"
    query = htmlql.compile(
        f"p : {{$Start}}. p : {{$N}} :- p : {{$P}}, $P : {pattern}. "
        'out : {$T} :- p : {$P}, $P : {css("h3") => $T}.',
        params={"Start": f"{site.url}/1"}, delay=0, cache=False,
    )  # fmt: skip
    return [str(each) for each in query.run().diagnostics]


@pytest.mark.parametrize(
    ("pattern", "bodies", "said"),
    [
        (BY_LABEL, ["<a rel=next href=/2>→</a>"], 'css("a[rel~=next]")'),
        (BY_LABEL, ["<a class='next page-numbers' href=/2>Weiter</a>"], 'css("a.next")'),
        ("{Next<$N>}", ["<h2>Pages</h2><a href=/2>Next</a>"], "`*Next<$Next>` follows it"),
        (BY_CLASS, ["<a href=/2>Next</a>"], "`*Next<$Next>` follows it"),
        (BY_CLASS, [LINK, "<li><a href=/3>Next</a>"], "which names a next page"),
        (BY_LABEL, ["<button class='disabled:opacity-50'>Next</button>"], 'a script follows "Next"'),
        (BY_LABEL, ["<a href=# onclick=go(2)>Next</a>"], 'a script follows "Next"'),
        (BY_LABEL, [LINK, "<button>Load more</button>"], 'a script follows "Load more"'),
        (BY_LABEL, ["<a href=?page=2>Load more</a>"], "`*Load more<$Next>` follows it"),
        (BY_LABEL, ["<a class=pager-next href=?page=2>Weiter</a>"], 'css("a.pager-next")'),
        (BY_LABEL, ["<a href=?start=20 title='Next page'><svg></svg></a>"], "which names a next page"),
        (BY_LABEL, ["<b>1</b> <a href=?page=2>2</a>"], "count through the pages"),
        (BY_LABEL, ["""<a href="javascript:__doPostBack('g','Page$2')">2</a>"""], 'a script follows "2"'),
        (BY_CLASS, ["<link rel=next href=/setup><a href=/setup>Next</a>"], "`*Next<$Next>` follows it"),
        (BY_LABEL, [LINK, "<h1>Sorry</h1>Too many requests"], 'says "Too many requests"'),
    ],
)
def test_a_way_on_that_was_not_taken_is_a_doubt(site, pattern, bodies, said):
    (doubt,) = doubts(site, pattern, *bodies)
    assert said in doubt
    assert doubt.endswith("[chain-broken]")


@pytest.mark.parametrize(
    ("pattern", "bodies"),
    [
        (BY_LABEL, ["<li class='page-item disabled'><a href=#>Next</a>"]),
        (BY_LABEL, ["<button disabled>Next</button>"]),
        (BY_LABEL, ["<div class=carousel><button>Next</button></div>"]),
        (BY_LABEL, ["<aside><a href=/brands>Load more</a><button>Load more</button></aside>"]),
        (BY_LABEL, ["<a rel=next href=/another-post>Another post</a>"]),
        (BY_LABEL, ["<button aria-label=Next></button><div role=dialog><button>Next</button></div>"]),
        (BY_LABEL, ["<a href=#page-2>2</a>"]),
        (BY_LABEL, [LINK, "<a href=#>Next</a>"]),
        (BY_LABEL, [LINK, "<button class=cursor-not-allowed>Next</button>"]),
        (BY_LABEL, [LINK, "<link rel=next href=/3>"]),
        (BY_LABEL, [LINK, "<a class=next href=/1?page=1>»</a>"]),
        (BY_LABEL, [LINK + "<a href=/news/9>More results</a>", "<a href=/news/9>More results</a>"]),
        (BY_LABEL, [LINK + "<button>Load more</button>", "<button>Load more</button>"]),
        (BY_LABEL, [LINK, "<h1>No more tools</h1>"]),
        (BY_CLASS, [LINK, "<li class=disabled><a rel=next href=/3>Next</a>"]),
        (BY_CLASS + ", $N ~ /2$/", [LINK, "<li class=on><a href=/3>Next</a>"]),
        ("{*Older<$N>}", ["<a href=/2>Older</a>", "<a rel=next href=/newer>Newer</a>"]),
    ],
)
def test_a_true_last_page_is_no_doubt(site, pattern, bodies):
    assert doubts(site, pattern, *bodies) == []


def test_a_relative_address_in_a_reply_is_named_as_it_was_written(site):
    site.routes["/api"] = lambda handler: handler.reply(
        '{"next": "?page=2"}', content_type="application/json"
    )
    text = "p : {$Start}. p : {$N} :- p : {$P}, $P : {next => $N}."
    (doubt,) = htmlql.query(text, params={"Start": f"{site.url}/api"}, delay=0, cache=False).warnings
    assert 'ends at "?page=2" (it is no whole address); url($Next, $Page)' in doubt


@pytest.mark.parametrize(
    ("head", "test", "codes"),
    [("[$I]", "", ["rows-multiplied"]), ("{$I}", "", []), ("[$I]", ', $C != ""', [])],
)
def test_an_empty_cursor_that_leads_back_to_the_first_page(site, head, test, codes):
    first, last = '{"id": 1, "cursor": "b"}', '{"id": 2, "cursor": ""}'
    for query, body in {"": first, "?c=b": last, "?c=": first}.items():
        site.routes[f"/items{query}"] = reply(body, content_type="application/json")
    text = f"""p : {{$Start}}. p : {{concat($Start, "?c=", $C)}} :- p : {{$P}}, $P : {{cursor => $C}}{test}.
        out : {head} :- p : {{$P}}, $P : {{id => $I}}."""
    result = htmlql.query(text, params={"Start": f"{site.url}/items"}, delay=0, cache=False)
    assert [each.code for each in result.diagnostics] == codes

"""Redirects that lead somewhere other than the page that was sought."""

import threading

import pytest
from web_server import redirect, reply

import htmlql

SIGN_IN = "<form><input name=user><input type=password name=word></form>"
PRICES = "out : [$N => $P] :- $Start : {*$N<$L>}, $L : {*Price => $P}."


def links(*paths):
    return "".join(f"<li><a href='{path}'>{path}</a>" for path in paths)


def price(amount):
    return f"<b>Price:</b> {amount}"


def run(site, query=PRICES, **options):
    result = htmlql.query(query, params={"Start": f"{site.url}/"}, **{"cache": False} | options)
    return result, [(each.code, each.occurrences) for each in result.diagnostics if each.severity == "doubt"]


ITEMS = [f"/item/{number}" for number in range(8)]
SHOP = {"/": links(*ITEMS, "/account"), "/login": SIGN_IN, "/gate": SIGN_IN, "/account": redirect("/login")}
SHOP |= {"/robots.txt": 404, "/home": "Welcome", "/how-to-log-in": price(1), "/mug": price(1) + SIGN_IN}


@pytest.mark.parametrize(
    ("moved", "target", "count"),
    [
        (ITEMS, "/login", 9),
        (ITEMS[7:], "/login", 2),
        (ITEMS[7:], "/gate?next=%2Fitem%2F7", 2),
        (ITEMS[2:], "/home", 6),
        (["/"], "/login", 1),
        ([], "", 0),
        (ITEMS[5:], "/home", 0),
        (ITEMS[7:], "/how-to-log-in", 0),
        (ITEMS[7:], "/mug", 0),
    ],
)
def test_pages_that_were_sought_and_led_elsewhere(serve, moved, target, count):
    site = serve(SHOP | {"*": price(5)} | dict.fromkeys(moved, redirect(target)))
    assert run(site)[1] == ([("pages-redirected", count)] if count else [])


def test_signing_in_at_another_site(serve):
    other = serve({})
    site = serve(SHOP | {"*": redirect(f"{other.url}/oauth/authorize")})
    assert run(site)[1] == [("pages-redirected", 9)]
    assert other.seen == []


def test_a_page_whose_form_is_sent_may_be_for_signing_in(serve):
    site = serve({"/": redirect("/login"), "/login": SIGN_IN, "/login?user=a&word=b": price(5)})
    result, doubts = run(site, "out : {$P} :- submit($Start, {user => a, word => b}) : {*Price => $P}.")
    assert (result.to_python(), doubts) == (["5"], [])


def test_a_choice_that_the_server_keeps_is_shown_to_the_link_that_made_it(serve, tmp_path):
    session, together = {}, threading.Barrier(3)

    def choose(handler):
        session["choice"] = handler.path[-1]
        if len(site.paths) <= 4:
            together.wait(10)
        handler.reply("", 302, location="/view")

    routes = {"/": reply(links(*ITEMS[:3]), set_cookie="id=1"), "*": choose, "/robots.txt": 404}
    site = serve(routes | {"/view": lambda handler: handler.reply(price(session["choice"]))})
    for _ in ("cold", "warm"):
        result, doubts = run(site, cache=tmp_path)
        assert (result.to_python(), doubts) == ({path: path[-1] for path in ITEMS[:3]}, [])


def test_redirects_to_pages_of_their_own_are_asked_once(serve):
    routes = {"/": reply(links(*ITEMS), set_cookie="id=1"), "*": price(5), "/robots.txt": 404}
    site = serve(routes | {path: redirect(f"{path}/name") for path in ITEMS})
    assert len(run(site)[0].value) == 8
    assert len(site.paths) == len(set(site.paths)) == 17


def listing(number, label="Next"):
    return f"<p>{price(number)}<p><a href='/{number + 1}'>{label}</a>"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("third", "reason"),
    [
        (redirect("/login"), "signing in"),
        (redirect("/"), "back to the start"),
        ("<title>Just a moment</title>Checking your browser", "nothing in common"),
        (listing(3, "Next »"), "its link is"),
        (40 * "\n", "empty"),
        (price(3), None),
    ],
)
def test_how_paging_ends_whether_or_not_it_is_streamed(serve, third, reason):
    site = serve({"/": listing(1), "/2": listing(2), "/3": third, "/login": SIGN_IN})
    text = (
        "p : {$Start}. p : {$N} :- p : {$P}, $P : {*Next<$N>}. out : [$X] :- p : {$P}, $P : {*Price => $X}."
    )
    query = htmlql.compile(text, params={"Start": f"{site.url}/"}, cache=False)
    stream = query.stream()
    list(stream)
    for result in (query.run(), stream.result):
        doubts = [each.message for each in result.diagnostics if each.code == "chain-broken"]
        assert [reason in message for message in doubts] == [True] * bool(reason)


@pytest.mark.parametrize(("last", "count"), [("<title>Oops</title>Try later", 1), (links("/item/9"), 0)])
def test_the_end_of_a_listing_whose_items_are_read_after_it(serve, last, count):
    first = links(*ITEMS) + "<p><a href='/2'>Next</a>"
    site = serve({"/": first, "/2": last, "*": price(5), "/robots.txt": 404})
    text = """p : {$Start}. p : {$N} :- p : {$P}, $P : {*Next<$N>}.
        out : [$X] :- p : {$P}, $P : {*/item/<$L>}, $L : {*Price => $X}."""
    assert run(site, text)[1] == [("chain-broken", 1)] * count

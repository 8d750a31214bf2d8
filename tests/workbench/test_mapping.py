"""Map mode, in a browser, on a site with paging, a search form and a login."""

import json
from urllib.parse import parse_qs

from web_server import redirect

from workbench.workbench_server import htmlql

PARTS = {"bolt": ("2", "12 g"), "nut": ("1", "5 g"), "screw": ("3", "9 g")}
HOME = """<title>Acme</title><ul><li><a href="/parts">Parts</a><li><a href="/about">About</a></ul>
<form action="/find" method="post"><label>Part name <input name="q"></label><button>Search</button></form>"""
LOGIN = """<title>Sign in</title><form method="post" action="/login"><label>User <input name="u"></label>
<label>Password <input type="password" name="p"></label><button>Enter</button></form>"""


def listing(*names, onward=""):
    card = '<div class="part"><a href="/parts/{}">{}</a><div class="price">{} EUR</div></div>'
    return "".join(card.format(name, name, PARTS[name][0]) for name in names) + onward


def find(handler):
    name = parse_qs(handler.body.decode())["q"][0]
    handler.reply(f"<title>Found</title><p><b>In stock:</b> {len(name)} boxes")


ROUTES = {
    "/": HOME,
    "/find": find,
    "/parts": listing("bolt", "nut", onward='<p><a href="/parts?page=2">Next</a>'),
    "/parts?page=2": listing("screw"),
    **{f"/parts/{name}": f"<p><b>Weight:</b> {weight}" for name, (_, weight) in PARTS.items()},
}


def offer(tab, text, name):
    tab.tree.get_by_text(text).click()
    tab.answer(name)
    tab.expect_text("#recording", f"${name}")


def test_record_links_and_query_the_map(tab, site):
    tab.start_with(site(ROUTES).url, "Acme")
    tab.choose_tab("Map")
    tab.preview.get_by_text("About").click()
    tab.expect_text("#alert", "not found")
    tab.preview.get_by_text("Parts").click()
    tab.preview.get_by_text("Next").click()
    tab.expect_text("#recording", "*Next<$To>")
    tab.press("Back")
    tab.preview.get_by_text("nut").click()
    offer(tab, "5 g", "Weight")
    tab.press("Back")
    offer(tab, "1 EUR", "Price")
    tab.expect_count("#graph img[alt*=Weight][alt*=Price]", 1)
    tab.press("Query it")
    tab.answer("parts.toml")
    tab.expect_cells("#answers", *([f"{price} EUR", weight] for price, weight in PARTS.values()))


def test_record_a_form_and_query_the_saved_map(tab, site, server):
    tab.start_with(site(ROUTES).url, "Acme")
    tab.choose_tab("Map")
    tab.expect_text("#recording", "Part name")
    tab.preview.locator("input").click()
    tab.page.keyboard.type("washer\n")
    offer(tab, "6 boxes", "Stock")
    tab.page.fill("#map-name", "acme")
    tab.choose_tab("File")
    tab.expect_text("#toml", 'name = "acme"')
    tab.press("Query it")
    tab.answer("acme.toml")
    tab.expect_cells("#answers", ["washer", "6 boxes"])

    query = 'out : {$S} :- acme : {{PartName => "pin", Stock => $S}}.'
    done = htmlql(server.folder, "run", "-e", query, "--site", "acme.toml", "--format", "json")
    assert json.loads(done.stdout) == ["3 boxes"]


def test_a_password_stays_out_of_the_map_and_off_the_screen(tab, site, server):
    def log_in(handler):
        is_right = parse_qs(handler.body.decode()) == {"u": ["ann"], "p": ["hunter2"]}
        redirect("/account", 303, set_cookie=f"in={is_right}")(handler)

    def account(handler):
        handler.reply("<p><b>Credit:</b> 40 EUR" if "in=True" in handler.headers.get("Cookie", "") else LOGIN)

    tab.start_with(site({"/": LOGIN, "/login": log_in, "/account": account}).url, "Sign in")
    tab.choose_tab("Map")
    tab.page.get_by_label("User", exact=True).fill("ann")
    tab.page.get_by_label("Password", exact=True).fill("hunter2")
    tab.press("Enter")
    offer(tab, "40 EUR", "Credit")
    tab.press("Query it")
    tab.answer("bank.toml")
    tab.expect_cells("#answers", ["ann", "40 EUR"])
    assert "hunter2" not in (server.folder / "bank.toml").read_text() + tab.page.inner_text("body")

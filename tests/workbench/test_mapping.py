"""Map mode, in a browser: maps are recorded on one input or page, and replayed by the command on another."""

import json
import re
from urllib.parse import parse_qs

from web_server import redirect

from workbench.workbench_server import htmlql

PARTS = {
    "bolt": ("2", "12 g"),
    "nut": ("1", "5 g"),
    "screw": ("3", "9 g"),
    "rivet": ("", "2 g"),
    "pin": ("4", ""),
}
HOME = """<title>Acme</title><ul><li><a href="/parts">Parts</a><li><a href="/about">About</a></ul>
<form action="/find" method="post"><label>Name <input name="q"></label>
<label>Depot <input name="d" value="north"></label>
<label>Note <input name="n"></label><button>Search</button></form>"""
LOGIN = """<title>Sign in</title><form method="post" action="/login"><label>User <input name="u"></label>
<label>Password <input type="password" name="p"></label><button>Enter</button></form>"""
MEMBERS = {"ann": ("hunter2", "40 EUR"), "bob": ("letmein", "7 EUR")}


def listing(*names, onward=""):
    def card(name):
        price = PARTS[name][0] and f'<div class="price">{PARTS[name][0]} EUR</div>'
        return f'<div class="part"><a href="/parts/{name}">{name}</a>{price}</div>'

    return "".join(map(card, names)) + onward


def find(handler):
    sent = parse_qs(handler.body.decode())
    hits = (name for name in PARTS if sent["q"][0] in name)
    rows = "".join(f"<tr><td>{name}<td>{len(name)} in the {sent['d'][0]}" for name in hits)
    handler.reply(f"<title>Found</title><table><tr><th>Name<th>Stock{rows}</table>")


ROUTES = {
    "/": HOME,
    "/find": find,
    "/parts": listing("bolt", "nut", onward='<p><a href="/parts?page=2">Weiter</a>'),
    "/parts?page=2": listing("screw", "rivet", "pin"),
    **{
        f"/parts/{name}": f"<h1>Sheet</h1>{weight and '<p><b>Weight:</b> '}{weight}"
        for name, (_, weight) in PARTS.items()
    },
}


def offer(tab, text, name):
    tab.tree.get_by_text(text, exact=True).click()
    tab.answer(name)
    tab.expect_text("#recording", f"${name}")


def start(tab, url, showing):
    tab.start_with(url, showing)
    tab.choose_tab("Map")


def replayed(server, file, query, *options):
    """A map that fits its pages raises no doubt, and no warning."""
    done = htmlql(server.folder, "run", "-e", query, "--site", file, "--strict", "--format", "json", *options)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def test_fields_of_several_pages_stay_with_their_rows(tab, site):
    start(tab, site(ROUTES).url, "Acme")
    tab.preview.get_by_text("About").click()
    tab.expect_text("#alert", "not found")
    tab.preview.get_by_text("Parts").click()
    offer(tab, "bolt", "Name")
    tab.preview.get_by_text("Weiter").click()
    tab.expect_text("#recording", "*Weiter<$To>")
    tab.preview.get_by_text("screw").click()
    offer(tab, "9 g", "Weight")
    tab.expect_text("#map-mode .fit", "Fits 4 of 5 pages")
    tab.press("Back")
    offer(tab, "3 EUR", "Price")
    offer(tab, "pin", "Stray")
    tab.press("Remove Stray")
    tab.expect_count("#recording :has-text('$Stray')", 0)
    tab.expect_count("#graph img[alt*=Weight][alt*=Price]", 1)
    tab.press("Query it")
    tab.answer("parts.toml")
    rows = ([name, price and f"{price} EUR", weight] for name, (price, weight) in PARTS.items())
    tab.expect_cells("#answers", *([cell or "null" for cell in row] for row in rows))
    tab.expect_count("#messages *", 0)


def test_a_search_with_one_hit_is_replayed_with_several_over_https(tab, site, server):
    shop = site(ROUTES, secure=True)
    start(tab, shop.url, "Acme")
    tab.expect_text("#recording", "Depot")
    tab.preview.locator("input").first.click()
    tab.page.keyboard.type("pin\n")
    tab.press("Remove this step")
    tab.expect_text("#tree", "Acme")
    tab.page.get_by_label("Name", exact=True).fill("scr")
    tab.page.get_by_role("button", name="Search", exact=True).dblclick()
    offer(tab, "5 in the north", "Stock")
    assert shop.paths.count("/find") == 2

    tab.tree.get_by_text("screw").click()
    tab.page.get_by_role("dialog").get_by_role("textbox").fill("Name")
    tab.press("Offer")
    tab.expect_text("#question", "The map already has Name")
    tab.answer("Part")
    tab.page.fill("#map-name", "acme")
    tab.choose_tab("File")
    tab.expect_text("#toml", 'name = "acme"')
    tab.reload()
    tab.press("Undo")
    tab.choose_tab("File")
    tab.expect_text("#toml", 'name = "site"')
    tab.press("Query it")
    tab.answer("acme.toml")
    tab.expect_cells("#answers", ["scr", "north", "5 in the north", "screw"])

    query = 'out : {$P => $S} :- site : {{Name => "n", Depot => "south", Part => $P, Stock => $S}}.'
    assert replayed(server, "acme.toml", query) == {"nut": "3 in the south", "pin": "3 in the south"}
    assert "https://" in (server.folder / "acme.toml").read_text()


def test_one_row_behind_a_login_stands_for_another_user_s_several(tab, site, server):
    owned = {"ann": ["bolt"], "bob": ["nut", "screw"]}

    def log_in(handler):
        (user,) = parse_qs(handler.body.decode())["u"]
        # The tests share a workbench and a host, so the path keeps this login from the others.
        redirect("/account", 303, set_cookie=f"buyer={user}; Path=/orders")(handler)

    def orders(handler):
        order = "<div class=order><div class=what>{}</div><div class=sum>{} EUR</div></div>"
        names = owned[re.search(r"buyer=(\w+)", handler.headers["Cookie"])[1]]
        handler.reply("<h1>Bought</h1>" + "".join(order.format(name, PARTS[name][0]) for name in names))

    routes = {"/": LOGIN, "/login": log_in, "/account": '<a href="/orders">Orders</a>', "/orders": orders}
    start(tab, site(routes).url, "Sign in")
    tab.page.get_by_label("User", exact=True).fill("ann")
    tab.page.get_by_label("Password", exact=True).fill("hunter2")
    tab.press("Enter")
    tab.preview.get_by_text("Orders").click()
    offer(tab, "bolt", "What")
    offer(tab, "2 EUR", "Sum")
    tab.press("Query it")
    tab.answer("orders.toml")
    tab.expect_text("#answers", "2 EUR")

    query = (
        "out : [{W => $W, S => $S}] :- site : {{User => bob, Password => $Password, What => $W, Sum => $S}}."
    )
    found = replayed(server, "orders.toml", query, "--set", "Password=letmein")
    assert found == [{"W": "nut", "S": "1 EUR"}, {"W": "screw", "S": "3 EUR"}]


def test_a_login_behind_a_link_is_replayed_for_another_user(tab, site, server):
    def member(handler):
        return handler.headers.get("Cookie", "").removeprefix("user=")

    def home(handler):
        handler.reply("<title>Bank</title>" + ("Hello" if member(handler) else '<a href="/form">Sign in</a>'))

    def log_in(handler):
        (user,), (password,) = (parse_qs(handler.body.decode())[name] for name in "up")
        if MEMBERS[user][0] != password:
            handler.reply(f"{LOGIN}<p>Try again")
        else:
            redirect("/account", 303, set_cookie=f"user={user}")(handler)

    def account(handler):
        handler.reply(f"<p><b>Credit:</b> {MEMBERS[member(handler)][1]}")

    start(tab, site({"/": home, "/form": LOGIN, "/login": log_in, "/account": account}).url, "Bank")
    tab.preview.get_by_text("Sign in").click()
    for password, reply in (("hunter3", "Try again"), ("hunter2", "Credit")):
        tab.page.get_by_label("User", exact=True).fill("ann")
        tab.page.get_by_label("Password", exact=True).fill(password)
        tab.press("Enter")
        tab.expect_text("#tree", reply)
    offer(tab, "40 EUR", "Credit")
    tab.expect_count("#recording .kind", 3)
    tab.press("Query it")
    tab.answer("bank.toml")
    tab.expect_cells("#answers", ["ann", "40 EUR"])
    tab.page.locator("#answers td", has_text="40 EUR").click()
    tab.expect_text("#tree .chosen", "40 EUR")

    query = "out : {$C} :- site : {{User => bob, Password => $Password, Credit => $C}}."
    assert replayed(server, "bank.toml", query, "--set", "Password=letmein") == ["7 EUR"]
    # The clauses come some time after the answer.
    tab.expect_text("#datalog", "•••")
    seen = tab.page.text_content("body")
    tab.reload()
    stored = [
        path.read_text() for path in [server.folder / "bank.toml", *server.folder.glob(".state/**/*.json")]
    ]
    stored.append(tab.page.evaluate("JSON.stringify([sessionStorage, localStorage])"))
    assert "Credit" in stored[-1] and len(stored) > 2
    assert re.findall(".{0,60}hunter.{0,20}", "\n".join([seen, *stored])) == []

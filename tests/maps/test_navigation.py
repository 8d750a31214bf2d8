"""Paging, forms, rows with links, and the choice between routes."""

import pytest

from htmlql import QueryError

HOME = '[pages.home]\nurl = "$Start"\n'
NEXT = "link = '*Next<$To>'"


def edge(source, target, way):
    return f'[[edges]]\nfrom = "{source}"\nto = "{target}"\n{way}\n'


def page(name, *patterns):
    return f"[pages.{name}]\npatterns = [{', '.join(f'{each!r}' for each in patterns)}]\n"


def table(*rows, head="Name Price"):
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<table><tr>{''.join(f'<th>{name}' for name in head.split())}{cells}</table>"


def link(label, path):
    return f'<a href="{path}">{label}</a>'


@pytest.fixture
def rows(site):
    site.routes |= {
        "/": table((link("Zinc", "/z"), 3), (link("Tin", "/t"), 5)) + "<p>" + link("Next", "/2"),
        "/2": table((link("Tin", "/t2"), 7), (link("Lead", "/l"), 1)) + "<p>" + link("Next", "/#top"),
        **{f"/{key}": f"<p><b>Colour:</b> {key}" for key in ("z", "t", "t2", "l")},
    }
    return site


@pytest.mark.parametrize(
    ("patterns", "way"),
    [
        ("", "*{Name => $Name<$To>, Price => $Price}"),
        ("patterns = '*{Name => ($Link ~ $Name<>), Price => $Price}'\n", "$Link"),
        ("patterns = ['{*{Name => $Name<$Link>, Price => $Price}, *Next}']\n", "$Link"),
    ],
)
def test_a_rows_fields_stay_with_its_link_over_all_pages(rows, patterns, way):
    ways = edge("home", "item", f"link = '{way}'") + edge("home", "home", NEXT)
    rows.map(HOME + patterns + page("item", "*Colour => $Colour") + ways)
    query = "out : {concat($N, $X, $C)} :- shop : {{Name => $N, Price => $X, Colour => $C}}"
    assert rows.answer(query) == ["Zinc3z", "Tin5t", "Tin7t2", "Lead1l"]
    assert rows.answer(query + ", $X > 6") == ["Tin7t2"]
    assert rows.fetched == ["/", "/2", "/t2"]
    assert rows.answer("out : {$X} :- shop : {{Price => $X}}") == ["3", "5", "7", "1"]
    assert rows.fetched == ["/", "/2"]


def test_a_shared_field_ties_a_link_to_its_row(rows):
    patterns = "patterns = ['*{Name => $Name, Price => $Price}']\n"
    rows.map(
        HOME + patterns + page("item", "*Colour => $C") + edge("home", "item", "link = '*Name => $Name<$To>'")
    )
    assert rows.answer("out : {$X => $C} :- shop : {{Price => $X, C => $C}}") == {"3": "z", "5": "t"}


def test_links_that_nothing_ties_to_rows_are_reported(rows):
    patterns = "patterns = ['*Price => $Price']\n"
    rows.map(
        HOME + patterns + page("item", "*Colour => $C") + edge("home", "item", "link = '*Name => <$To>'")
    )
    (warning,) = rows.run("out : {$X => $C} :- shop : {{Price => $X, C => $C}}").warnings
    assert "each link was paired with each row" in warning


def test_two_patterns_that_each_have_several_rows_are_reported(rows):
    rows.map(HOME + "patterns = ['*Name => $Name', '?*Price => $Price']\n")
    query = "out : {$N => $X} :- shop : {{Name => $N, Price => $X}}"
    (warning,) = rows.run(query).warnings
    assert "two of its patterns (Name, Price), and each was paired with each" in warning
    rows.routes["/"] = table(("Zinc", 3), ("Iron", 3))
    assert rows.run(query).warnings == []


def test_a_row_without_its_link_is_kept_for_an_optional_field(rows):
    rows.routes["/"] = table((link("Zinc", "/z"), 3), ("Iron", 4))
    way = "link = '*{Price => $Price, ?Name => <$To>}'"
    rows.map(HOME + page("item", "*Colour => $C") + edge("home", "item", way))
    assert rows.answer("out : {$X => $C} :- shop : {{Price => $X, ?C => $C}}") == {"3": "z", "4": None}
    assert rows.answer("out : {$X => $C} :- shop : {{Price => $X, C => $C}}") == {"3": "z"}


def test_optional_pages_are_turned_too(site):
    site.routes |= {
        "/": table((link("a", "/a"), 1), ("b", 2)),
        "/a": "<p><b>Review:</b> good<p>" + link("Next", "/a2"),
        "/a2": "<p><b>Review:</b> bad",
    }
    ways = edge("home", "item", "link = '*{Price => $Price, ?Name => <$To>}'") + edge("item", "item", NEXT)
    site.map(HOME + page("item", "*Review => $Review") + ways)
    query = "out : {$X => {$R}} :- shop : {{Price => $X, ?Review => $R}}"
    assert site.answer(query) == {"1": ["good", "bad"], "2": []}


def test_pages_turned_by_a_button(site):
    def form(number):
        return f"<form action=/p method=post><input type=hidden name=n value={number}><button>More</button>"

    site.routes |= {
        "/": table(("a", 1), ("b", 2)) + form(2),
        "/p": lambda asked: asked.reply(
            table(("c", 3), ("d", 4)) + form(3) if asked.body == b"n=2" else table(("e", 5), ("f", 6))
        ),
    }
    way = """button = "More"\nwhen = 'css("form button")'"""
    site.map(HOME + "patterns = ['*{Name => $Name, Price}']\n" + edge("home", "home", way))
    assert site.answer("out : {$N} :- shop : {{Name => $N}}") == list("abcdef")


def test_every_kind_of_form_value(site):
    site.routes |= {
        "/": """<form action="/s"><input name=a><input name=b><input name=c><input type=checkbox name=d>
            <select name=e multiple><option>x<option>y<option>z</select>
            <button name=go value=1>One</button><button name=go value=2>Two</button></form>""",
        "/s": lambda asked: asked.reply(f"<p><b>Sent:</b> {asked.path.replace('&', ' ')}"),
    }
    way = """form = { a = "$$${Id}x", b = { compute = "upper($Id)" }, c = 7, d = true, e = ["x", "z"] }
        button = "Two" """
    site.map(HOME + page("reply", "*Sent => $Sent") + edge("home", "reply", way))
    query = "out : {$S} :- shop : {{Id => q, Sent => $S}}"
    assert site.answer(query) == ["/s?a=%24qx b=Q c=7 d=on e=x e=z go=2"]


def test_an_input_in_a_url_is_escaped(site):
    site.routes["*"] = "<p><b>Seen:</b> yes"
    site.routes["/robots.txt"] = 404
    site.map('[pages.item]\nurl = "$Start/item/$Id?full"\npatterns = ["*Seen => $Seen"]')
    assert site.answer('out : {$S} :- shop : {{Id => "a/b #1&50%", Seen => $S}}') == ["yes"]
    assert site.fetched == ["/item/a%2Fb%20%231%2650%25?full"]


def test_a_page_fills_the_next_form(site):
    site.routes |= {
        "/": "<p><b>Code:</b> 77<p>" + link("Track", "/track"),
        "/track": '<form action="/t"><input name=code></form>',
        "/t?code=77": "<p><b>State:</b> sent",
    }
    ways = edge("home", "ask", "link = '*Track<$To>'") + edge("ask", "reply", 'form = { code = "$Code" }')
    site.map(
        HOME + "patterns = ['*Code => $Code']\n" + page("ask") + page("reply", "*State => $State") + ways
    )
    assert site.answer("out : {$S} :- shop : {{State => $S}}") == ["sent"]


def test_rows_from_all_pages_fill_a_form_on_the_first(rows):
    rows.routes["/"] += '<form action="/s"><input name=q></form>'
    rows.routes["/s"] = lambda asked: asked.reply(f"<p><b>Seen:</b> x{asked.path[-1]}")
    ways = edge("home", "reply", 'form = { q = "$Price" }') + edge("home", "home", NEXT)
    rows.map(HOME + "patterns = ['*Price => $Price']\n" + page("reply", "*Seen => $Seen") + ways)
    assert rows.answer("out : {$S} :- shop : {{Seen => $S}}") == ["x3", "x5", "x7", "x1"]


def test_a_page_before_the_form_does_not_restrict_its_input(rows):
    rows.routes["/"] += '<form action="/s"><input name=q></form>'
    rows.routes["/s?q=Gold"] = "<p><b>Colour:</b> g"
    ways = edge("home", "item", 'form = { q = "$Name" }') + edge("home", "home", NEXT)
    rows.map(HOME + "patterns = ['*Name => $Name']\n" + page("item", "*Colour => $C") + ways)
    assert rows.answer("out : {$C} :- shop : {{Name => Gold, C => $C}}") == ["g"]
    assert rows.fetched == ["/", "/s?q=Gold"]


def test_inputs_of_two_forms_to_one_kind_are_refused(site):
    ways = edge("home", "item", 'form = { a = "$A" }') + edge("home", "item", 'form = { b = "$B" }')
    site.map(HOME + page("item", "*X => $X") + ways)
    with pytest.raises(QueryError, match="no one way through .* has all of A, B, X"):
        site.run("out : {$X} :- shop : {{A => 1, B => 2, X => $X}}")


def test_a_missing_local_entry_page_is_no_empty_answer(site):
    site.map('[pages.home]\nurl = "gone.html"\npatterns = ["*X => $X"]')
    (problem,) = site.run("out : {$X} :- shop : {{X => $X}}").problems
    assert "gone.html" in problem


def test_one_edge_for_several_links(rows):
    way = "link = '*(Zinc<$To> | Tin<$To>)'"
    rows.map(HOME + page("item", "*Colour => $C") + edge("home", "item", way))
    assert rows.answer("out : {$C} :- shop : {{C => $C}}") == ["z", "t"]


def test_a_near_miss_is_not_taken_for_the_part(site):
    site.routes |= {
        "/": '<form action="/s"><input name=q></form>',
        "/s": "<p><b>Id:</b> 10<p><b>Price:</b> 4",
    }
    site.map(
        HOME + page("item", "*Id => $Id", "*Price => $Price") + edge("home", "item", 'form = { q = "$Id" }')
    )
    assert site.answer("out : {$I => $X} :- $I in {1, 10}, shop : {{Id => $I, Price => $X}}") == {"10": "4"}


def test_the_form_is_used_when_it_can_be_filled(rows):
    rows.routes["/"] += '<form action="/s"><input name=q></form>'
    rows.routes["/s?q=Lead"] = rows.routes["/l"]
    ways = edge("home", "item", "link = '*Name => $Name<$To>'") + edge(
        "home", "item", 'form = { q = "$Name" }'
    )
    rows.map(HOME + page("item", "*Colour => $C") + ways + edge("home", "home", NEXT))
    assert rows.answer("out : {$C} :- shop : {{Name => Lead, C => $C}}") == ["l"]
    assert rows.fetched == ["/", "/s?q=Lead"]
    assert rows.answer("out : {$C} :- shop : {{Name => /^L/, C => $C}}") == ["l"]
    assert rows.fetched == ["/", "/2", "/l"]


@pytest.mark.parametrize(
    ("cost", "fetched"), [("cost = 2", ["/", "/end"]), ("cost = 50", ["/", "/end", "/mid"])]
)
def test_the_cheapest_path(site, cost, fetched):
    site.routes |= {
        "/": f"<p>{link('Mid', '/mid')}<p>{link('End', '/end')}",
        "/mid": link("End", "/end"),
        "/end": "<p><b>X:</b> 1",
    }
    ways = edge("home", "mid", "link = '*Mid<$To>'") + edge("mid", "end", "link = '*End<$To>'\ncost = 2")
    site.map(
        HOME
        + page("mid")
        + page("end", "*X => $X")
        + ways
        + edge("home", "end", f"link = '*End<$To>'\n{cost}")
    )
    assert site.answer("out : {$X} :- shop : {{X => $X}}") == ["1"]
    assert site.fetched == fetched


@pytest.fixture
def lists(site):
    site.routes |= {
        "/": f"<p>{link('Prices', '/p')}<p>{link('Stock', '/s')}",
        "/p": table((link("a", "/a"), 1), (link("b", "/b"), 2)),
        "/s": table(("b", 20), ("a", 10), head="Name Left"),
        "/a": "<p><b>Left:</b> 10",
        "/b": "<p><b>Left:</b> 20",
    }
    return site


BRANCHES = (
    HOME
    + page("prices", "*{Name => $Name, Price => $Price}")
    + edge("home", "prices", "link = '*Prices<$To>'")
    + edge("home", "stock", "link = '*Stock<$To>'")
)
PRICE_AND_STOCK = "out : {$X => $L} :- shop : {{Price => $X, Left => $L}}"


def test_branches_join_on_a_shared_field(lists):
    lists.map(BRANCHES + page("stock", "*{Name => $Name, Left => $Left}"))
    assert lists.answer(PRICE_AND_STOCK) == {"1": "10", "2": "20"}


def test_a_dearer_path_is_taken_if_the_cheap_one_loses_the_rows(lists):
    way = edge("prices", "item", "link = '*Name => $Name<$To>'")
    lists.map(BRANCHES + page("stock", "*Left => $Left") + page("item", "*Left => $Left") + way)
    assert lists.answer(PRICE_AND_STOCK) == {"1": "10", "2": "20"}
    assert "/s" not in lists.fetched


def test_unrelated_branches_are_reported(lists):
    lists.map(BRANCHES + page("stock", "*Left => $Left"))
    (warning,) = lists.run(PRICE_AND_STOCK).warnings
    assert "no field ties `stock`" in warning


def test_variables_in_regular_expressions_and_locators_are_kept_apart(site):
    site.routes["/"] = table(("a1", 5), ("b2", 6))
    site.map(HOME + """patterns = ['oll("table.tr($Row).td") => /(?P<Letter>[ab])\\d/']""")
    query = "out : {$Letter => $Row} :- shop : {{Row => $Letter, Letter => $Row}}"
    assert site.answer(query) == {"2": "a", "3": "b"}


def test_a_local_site_is_found_beside_its_map(site):
    (site.folder / "index.html").write_text(link("More", "more.html"))
    (site.folder / "more.html").write_text("<p><b>X:</b> 1")
    site.map(
        '[pages.home]\nurl = "index.html"\n'
        + page("more", "*X => $X")
        + edge("home", "more", "link = '*<$To>'")
    )
    assert site.run("out : {$X} :- shop : {{X => $X}}").to_python() == ["1"]


def test_an_input_in_a_local_path(site):
    (site.folder / "part-7.html").write_text("<p><b>X:</b> 1")
    site.map('[pages.part]\nurl = "part-$Id.html"\npatterns = ["*X => $X"]\nempty = 404')
    result = site.run("out : {$I => $X} :- $I in {7, 8}, shop : {{Id => $I, X => $X}}")
    assert (result.to_python(), result.problems) == ({"7": "1"}, [])


def test_a_map_puts_its_own_host_in_scope(site):
    site.routes["/item/7"] = "<p><b>X:</b> 1"
    site.map(f'[pages.part]\nurl = "{site.url}item/$Id"\npatterns = ["*X => $X"]')
    assert site.run("out : {$X} :- shop : {{Id => 7, X => $X}}", Start="").to_python() == ["1"]


MEN, WOMEN = "link = '*Men<$To>'", "link = '*Women<$To>'"


@pytest.mark.parametrize(
    ("ways", "missed"),
    [
        (edge("home", "list", MEN) + edge("home", "list", WOMEN), "from `home` by link *Women"),
        (edge("home", "list", MEN + "\ncost = 1") + edge("home", "list", WOMEN), "link *Women"),
        (
            edge("home", "list", MEN)
            + page("menu")
            + edge("home", "menu", WOMEN)
            + edge("menu", "list", NEXT),
            "from `menu` by link *Next",
        ),
        (edge("home", "list", 'form = { q = "m" }') + edge("home", "list", 'form = { q = "w" }'), "by form"),
        (edge("home", "list", MEN + "\ncost = 1") + edge("home", "list", WOMEN + "\ncost = 2"), None),
        (edge("home", "list", MEN) + edge("list", "home", NEXT), None),
        (edge("home", "list", MEN) + edge("home", "list", 'form = { q = "$Sex" }'), None),
    ],
)
def test_a_way_that_is_left_out_is_named(site, ways, missed):
    site.routes["/"] = f"<p>{link('Men', '/m')}<p>{link('Women', '/w')}<form action=/m><input name=q></form>"
    site.routes["/m"] = "<p><b>Name:</b> tie"
    site.map(HOME + page("list", "*Name => $Name") + ways)
    result = site.run("out : {$N} :- shop : {{Name => $N}}")
    assert result.to_python() == ["tie"]
    assert [missed in warning.partition("misses")[2] for warning in result.warnings] == [True] * bool(missed)


def test_a_failed_login_s_hint_offers_neither_the_password_nor_another_spelling_of_its_field(site):
    site.routes["/"] = '<form action="/in" method=post><input type=password name=Password></form>'
    site.routes["/in"] = "<p><b>password:</b> wrong"
    login = edge("home", "loans", 'form = {Password = "$Password"}')
    site.map(HOME + page("loans", "*Tool => $Tool") + login)
    (warning,) = site.run('out : {$T} :- shop : {{Password => "Tools99", Tool => $T}}.').warnings
    assert "has no Tool" in warning


def test_a_pager_that_the_map_does_not_know_is_reported(site):
    site.routes |= {
        "/": link("Metals", "/metals"),
        "/metals": table(("Zinc", 3), ("Lead", 4)) + "<p>" + link("Next", "/metals?page=2"),
        "/metals?page=2": table(("Tin", 5)),
    }
    text = HOME + page("list", "*Price => $Price") + edge("home", "list", "link = '*Metals<$To>'")
    query = "out : {$X} :- shop : {{Price => $X}}"
    site.map(text)
    (warning,) = site.run(query).warnings
    assert "a `list` page goes on, but the map has no edge" in warning
    site.maps.clear()
    site.map(text + edge("list", "list", NEXT))
    assert site.answer(query) == ["3", "4", "5"]


@pytest.mark.parametrize(
    "beside",
    [
        '<h2>Questions</h2><p>Is it pure?<p class="pagination"><a href="?page=2">2</a>',
        '<nav><a rel="next" href="/?p=123">Next</a></nav>',
    ],
)
def test_a_pager_on_a_page_about_one_thing_is_not_reported(site, beside):
    site.routes |= {"/": link("Zinc", "/zinc"), "/zinc": f"<p><b>Price:</b> 3</p>{beside}"}
    site.map(HOME + page("item", "*Price => $Price") + edge("home", "item", "link = '*Zinc<$To>'"))
    assert not site.run("out : {$X} :- shop : {{Price => $X}}").warnings

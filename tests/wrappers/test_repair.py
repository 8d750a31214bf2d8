from pathlib import Path

import pytest
from wrappers.wrapper_sites import BOOKS, by_page, run, write_pages, write_shop

import htmlql
from htmlql import Page, SourceError, UsageError, repair

EMMA = {"title": "Emma", "author": "Jane Austen", "price": "$7.50", "tags": ["novel", "romance"]}
FIRST_FORMAT = r"""# htmlql wrapper, format 1
page : {$U} :- $U : {}.
landmark : {$U => {book}} :- $U : {oll("*.div[id -> 'book'](1)") => $}.
recognised : {$U} :- landmark : {$U => $Found}, length($Found) >= 1.

# author: by markup.
found : {{Url => $U, Field => author, Values => {$V}}} :-
    $U : {oll("*.span[class -> 'author']") => $X}, recognised : {$U}, $V = text($X).
found : {{Url => $U, Field => code, Values => {$V}}} :-
    $U : {oll("div.p(2)") => $X}, recognised : {$U}, $V = text($X).
found : {{Url => $U, Field => stock, Values => {$V}}} :- $U : {*Stock => $X}, $V = text($X).
value : {{Url => $U, Field => $F, Value => nth($Vs, 1)}} :-
    found : {{Url => $U, Field => $F, Values => $Vs}}, length($Vs) = 1.

# My own note.
records : {{Url => $U, author => upper($A), code => $C, stock => $S}} :-
    page : {$U},
    value : {?{Url => $U, Field => author, Value => $A}},
    value : {?{Url => $U, Field => code, Value => $C}},
    value : {?{Url => $U, Field => stock, Value => $S}}"""
OLD_CASES = [
    ("21-1042", "Ash v. Elm", "Lee, J."),
    ("21-1077", "Oak Ltd v. Fir", "Roy, J."),
    ("21-2210", "Yew v. Box", "Day, J."),
]
NEW_CASES = [("25-0031", "Hazel v. Larch"), ("25-0412", "Pine Co v. Rowan"), ("25-0500", "Lime v. Alder")]


def new_page(title, author, price, tags, year):
    offer = f"<strong class=x4>{price}</strong>" if price else ""
    return f"""<nav><a href=/>Home</a></nav><div class=x1><h1>{title}</h1><p class=x2>A classic of {year}.</p>
    <p class=x3>Written by <a rel=me class=authorLink href=a>{author}</a></p>{offer}
    <h3>Tags</h3><ul>{"".join(f"<li>{tag}" for tag in tags)}</ul>
    <dl><dt>Postage<dd>$3.00<dt>Stock<dd>few</dl></div>"""


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    old = write_shop(tmp_path_factory.mktemp("old"))
    new = write_pages(tmp_path_factory.mktemp("new"), {book[0]: new_page(*book) for book in BOOKS[1:]})
    return htmlql.learn({old / "Emma.html": EMMA}, old), old, new


@pytest.fixture(scope="module")
def listing():
    rows = "".join("<tr><td>{}<td>{}<td>{}".format(*case) for case in OLD_CASES)
    lesson = dict(zip(("docket", "name", "judge"), OLD_CASES[0], strict=True))
    return htmlql.learn([(Page(f"<table class=cases><tr><th>No.<th>Parties<th>Before{rows}"), [lesson])])


def outcomes(wrapper):
    return {change.field: change.outcome for change in wrapper.changes}


def test_fields_are_found_again_by_h1_class_shape_and_wording(shops):
    wrapper, _, new = shops
    repaired = repair(wrapper.text, new)
    assert run(repaired, new) == [dict(zip(EMMA, book, strict=False)) for book in sorted(BOOKS[1:])]
    assert outcomes(repaired)["price"] == "relearned" and not repaired.report.unrecognised
    assert "Bram Stoker" in str(repaired.changes[1])
    assert repair(repaired, new).text == repaired.text


def test_a_wrapper_that_fits_is_left_alone(shops):
    wrapper, old, _ = shops
    repaired = repair(wrapper.text, old, Page("<h1>All our books</h1>"))
    assert (repaired.text, set(outcomes(repaired).values())) == (wrapper.text, {"kept"})


def test_a_page_that_merely_lacks_a_field_teaches_nothing(shops):
    wrapper, old, _ = shops
    repaired = repair(wrapper.text, old / "Walden.html")
    assert (repaired.text, outcomes(repaired)["price"]) == (wrapper.text, "lost")


def test_one_broken_field_is_relearned_alone(shops, tmp_path):
    wrapper, old, _ = shops
    changed = {
        page.stem: page.read_text()
        .replace('span class="author"', 'em class="book-author"')
        .replace('"byline">by', '"z">')
        for page in old.iterdir()
    }
    repaired = repair(wrapper.text, write_pages(tmp_path, changed))
    assert outcomes(repaired) == {"title": "kept", "author": "relearned", "price": "kept", "tags": "kept"}
    assert by_page(repaired, tmp_path, "author") == {book[0]: book[1] for book in BOOKS}


def test_a_rule_that_now_reads_something_else_is_taken_out(shops):
    wrapper, old, _ = shops
    page = Page((old / "Ulysses.html").read_text().replace("$12.00", "Ask at the desk for our offers"))
    assert run(repair(wrapper.text, page), page)[0]["price"] is None


def test_of_two_equally_likely_values_neither_is_taken(shops):
    page = Page("<main class=n><h1>Ivanhoe</h1><b>$4.00</b><p>or</p><b>$6.50</b></main>")
    repaired = repair(shops[0].text, page)
    assert run(repaired, page) == [dict.fromkeys(EMMA) | {"title": "Ivanhoe"}]
    assert "author, price, tags could not be found" in repaired.report.warnings[0]


def test_the_first_format_is_repaired_as_far_as_it_can_be_and_edits_stay(shops):
    new = shops[2]
    repaired = repair(FIRST_FORMAT, new)
    assert outcomes(repaired)["code"] == "lost"
    assert run(repaired, new / "Walden.html")[0] | {"author": None} == {
        "author": None,
        "code": None,
        "stock": "few",
    }
    assert "# My own note." in repaired.text and "upper($A)" in repaired.text
    assert repaired.text.startswith("# htmlql wrapper, format 2\n")


@pytest.mark.parametrize(
    "row",
    [
        "<div class=k><h3>{1}</h3><p>12 March 2025</p><span>{0}</span></div>",
        "<li><a href=x>{1} ({0}) (2025-03-12)</a>",
        "<a href=x>{1}</a>, filed 3/12/2025 as {0}<br>",
    ],
)
def test_records_are_found_again_and_a_column_that_is_gone_is_null(listing, row):
    page = Page("<main>" + "".join(row.format(*case) for case in NEW_CASES) + "</main>")
    repaired = repair(listing, page)
    assert run(repaired, page) == [{"docket": no, "name": name, "judge": None} for no, name in NEW_CASES]
    assert outcomes(repaired) == {"docket": "relearned", "name": "relearned", "judge": "lost"}


def test_the_old_wording_tells_two_similar_values_apart():
    old = "<li><b>{0}</b><p>Written by: {2}</p>".format
    new = "<div class=k><h3>{0}</h3><span>Heard by: De {2}</span> <i>Written by: {2}</i></div>".format
    lesson = [{"docket": OLD_CASES[0][0], "judge": OLD_CASES[0][2]}]
    wrapper = htmlql.learn([(Page("<ul>" + "".join(old(*case) for case in OLD_CASES)), lesson)])
    page = Page("".join(new(*case) for case in OLD_CASES))
    assert [each["judge"] for each in run(repair(wrapper, page), page)] == [case[2] for case in OLD_CASES]


def test_columns_that_were_renamed_and_reordered(listing):
    rows = "".join(f"<tr><td>{judge}<td>{no}<td>{name}" for no, name, judge in OLD_CASES)
    page = Page(f"<table><tr><th>Author<th>Docket<th>Caption{rows}")
    assert [tuple(each.values()) for each in run(repair(listing, page), page)] == OLD_CASES


@pytest.mark.parametrize(
    ("wrapper", "source", "error", "words"),
    [
        ("gone.hql", Page("a"), SourceError, "cannot read the wrapper gone.hql"),
        ("out : {a}.", Page("a"), UsageError, "not a wrapper"),
        ("recognised : {$U} :- $U : {}.", Page("a"), UsageError, "no learned field"),
        (5, Page("a"), UsageError, "not int"),
        (FIRST_FORMAT, Path("gone.html"), SourceError, "gone.html"),
    ],
)
def test_mistakes(wrapper, source, error, words):
    with pytest.raises(error, match=words):
        repair(wrapper, source)


@pytest.mark.parametrize(
    "design",
    [
        "<h1>Bookshop</h1><main><h2 class=title>{0}</h2><p class=price>{1}</main>",
        "<main><h1>{0}</h1><p class=price><s>$99.00</s> {1}</main>",
    ],
)
def test_a_logo_and_a_struck_out_price_are_passed_over(shops, tmp_path, design):
    books = [(title, price) for title, _, price, *_ in BOOKS[1:] if price]
    new = write_pages(tmp_path, {book[0]: design.format(*book) for book in books})
    records = run(repair(shops[0].text, new), new)
    assert sorted((each["title"], each["price"]) for each in records) == sorted(books)


def test_a_list_is_found_again_in_all_its_groups():
    steps = [f"{verb} the tea well." for verb in ("Pick", "Dry", "Roll", "Roast", "Sort", "Pack", "Brew")]
    items = [f"<li>{step}" for step in steps]
    old = htmlql.learn([(Page("<div id=old><ol class=how>" + "".join(items)), {"steps": steps[:3]})])
    groups = (f"<section><ol class=steps>{''.join(part)}</ol></section>" for part in (items[:4], items[4:]))
    new = Page("<main>" + "".join(groups))
    assert run(repair(old.text, new), new) == [{"steps": steps}]


def test_a_field_with_few_values_is_found_by_them_and_a_name_keeps_its_dash():
    states = ["In stock", "Sold out", "In stock", "In stock"]
    old = [
        Page(f"<div id=p><h1>{name} Chair</h1><p class=a>{state}</p></div>")
        for name, state in zip(["Oak Garden", "Elm Dining", "Ash Desk", "Yew Easy"], states, strict=True)
    ]
    wrapper = htmlql.learn([(old[0], {"name": "Oak Garden Chair", "state": "In stock"})], *old[1:])
    names = [f"{wood} Low Chair - Black" for wood in ("Fir", "Teak", "Pine", "Birch")]
    records = [{"name": name, "state": state} for name, state in zip(names, states, strict=True)]
    new = [
        Page("<main id=shop><h1>{name}</h1><div><em>{state}</em></div></main>".format_map(x)) for x in records
    ]
    repaired = repair(wrapper.text, *new)
    assert [run(repaired, page)[0] for page in new] == records


def test_a_former_price_is_not_taught_as_the_price():
    items = [
        (f"{wood} Chair", f"2{n}.50")
        for n, wood in enumerate(["Oak", "Elm", "Ash", "Yew", "Fir", "Teak", "Pine"])
    ]
    old = Page("<div id=g>" + "".join(f"<div class=c><h2>{n}</h2><b>${p}</b></div>" for n, p in items))
    records = [{"name": name, "price": f"${price}"} for name, price in items]
    wrapper = htmlql.learn([(old, records[:2])])
    # The former price is built as the others are, and stands first in the first card.
    befores = ["Was <div>$30.00</div>", *[""] * 6]
    cards = (f"<li><h3>{n}</h3>{was}<div>${p}</div>" for (n, p), was in zip(items, befores, strict=True))
    new = Page("<ul>" + "".join(cards))
    assert run(repair(wrapper.text, new), new) == records


def test_a_former_price_is_not_taken_for_a_page_s_price():
    items = [(f"{wood} Chair", f"$2{n}.50") for n, wood in enumerate(["Oak", "Elm", "Ash", "Yew", "Fir"])]
    old = [Page(f"<div id=p><h1>{name}</h1><b class=a>{price}</b></div>") for name, price in items[:3]]
    wrapper = htmlql.learn([(old[0], {"name": "Oak Chair", "price": "$20.50"})], *old[1:])
    new = [Page(f"<main><h1>{name}</h1><p>Was $5{price[2:]}<p>{price}") for name, price in items[3:]]
    repaired = repair(wrapper.text, *new)
    assert [run(repaired, page)[0]["price"] for page in new] == ["$23.50", "$24.50"]


def test_a_column_of_addresses_is_found_again_under_a_name_in_any_script():
    names = [f"{wood} Chair" for wood in ["Oak", "Elm", "Ash", "Yew", "Fir", "Teak"]]
    records = [{"имя": name, "ссылка": f"http://shop.test/p/{n}"} for n, name in enumerate(names)]
    old, new = (
        Page(start + "".join(map(card.format_map, records)))
        for start, card in [
            ("<div id=g>", "<div class=c><h2>{имя}</h2><a href={ссылка}>Buy</a></div>"),
            ("<ul id=l>", "<li><h3>{имя}</h3><p><a href={ссылка}>See</a>"),
        ]
    )
    wrapper = htmlql.learn([(old, records[:2])])
    assert run(repair(wrapper.text, new), new) == records

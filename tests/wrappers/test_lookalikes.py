"""What only looks like the value is not taken: a teaser's price, an advert, the next figure, a group."""

import pytest
from wrappers.test_other_pages import items
from wrappers.test_record_checks import CASES, FIELDS, TEAS, court, read, taught_cases

import htmlql
from htmlql import Page

ENGINES = pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])


def learned(page, lesson, *samples):
    return htmlql.learn([(Page(page), lesson)], *map(Page, samples))


def product(name, price, sign="price"):
    own = f"<b class={sign}>{price}</b>" if price else ""
    card = "<div class=card><a href=x><img src=x.png><h3>{}</h3></a><b class={}>{}</b></div>".format
    others = "".join(card(other, sign, cost) for other, cost in TEAS.items() if other != name)
    return f"<div id={sign}-box><h1>{name}</h1>{own}<p>Loose leaf</div><h2>You may also like</h2>{others}"


def test_a_teaser_does_not_supply_a_missing_price():
    wrapper = learned(product("Assam", "£6.10"), {"price": "£6.10"})
    assert read(wrapper, Page(product("Puer", "£3.30"))) == ([("£3.30",)], "")
    rows, said = read(wrapper, Page(product("Mate", None)))
    assert rows == [(None,)] and "price is missing" in said


def test_labelled_lines_with_links_are_no_teasers():
    film = (
        "<h1>{}</h1><div><h4>{}:</h4><a href=a>{}</a></div><div><h4>Writer:</h4><a href=b>Al</a></div>".format
    )
    menu = "<div><p>Ada Byrne</p></div>"
    other = film("Dune", "Directors", "Mei Lin")
    wrapper = learned(film("Emma", "Director", "Ada Byrne") + menu, {"director": "Ada Byrne"}, other)
    assert read(wrapper, Page(other))[0] == [("Mei Lin",)]


def test_teasers_do_not_keep_a_repair_from_finding_the_price():
    old = learned("<div id=tea><h2>Chai</h2><span class=price>£2.20</span></div>", {"price": "£2.20"})
    new = [Page(product(name, TEAS[name], "amount")) for name in ("Puer", "Mate")]
    assert read(htmlql.repair(old, *new), new[1])[0] == [("£4.40",)]


def test_a_comment_does_not_supply_a_missing_author():
    def article(author, *commenters):
        by = "<span class=author>{}</span>".format
        comments = "".join(f"<div>{by(name)}<p>Well said.</div>" for name in commenters)
        return (
            f"<article><h1>News</h1><div class=meta>{by(author) * bool(author)}<i>Today</i></div></article>"
            f"<div id=comments><h2>Comments</h2>{comments}</div>"
        )

    wrapper = learned(article("Ada Byrne"), {"author": "Ada Byrne"}, article("Mei Lin", "Tom Okafor"))
    assert read(wrapper, Page(article("", "Luis Prado")))[0] == [(None,)]


def house(*figures):
    stats = "".join("<div><b>{}</b> <span>{}</span></div>".format(*each.split()) for each in figures)
    return f"<h1>House</h1><div class=stats>{stats}</div>"


def test_a_figure_goes_by_the_word_after_it():
    samples = house("4 beds", "2 baths", "5 acres"), house("2 baths", "7 acres")
    wrapper = learned(house("3 beds", "1 bath", "9 acres"), {"beds": "3", "baths": "1"}, *samples)
    assert read(wrapper, Page(samples[1]))[0] == [(None, "2")]
    assert read(wrapper, Page(house("1 bed", "8 acres")))[0] == [("1", None)]
    new = Page("<table><tr><th>Bathrooms<td>2<tr><th>Bedrooms<td>5</table>")
    assert read(htmlql.repair(wrapper, new), new)[0] == [("5", "2")]


def test_a_fact_goes_by_the_icon_before_it():
    def event(**facts):
        lines = "".join(f"<div><i class=icon-{icon}></i> {text}</div>" for icon, text in facts.items())
        return f"<h1>{facts['user']} live</h1><div class=info>{lines}</div>"

    online = event(date="2 May", user="Mei Lin")
    wrapper = learned(event(date="1 May", pin="Elm Hall", user="Ada Byrne"), {"venue": "Elm Hall"}, online)
    assert read(wrapper, Page(online))[0] == [(None,)]


def test_two_prices_in_place_of_one_are_reported():
    page = "<h1>Tea</h1><div class=pricing>{}</div>".format
    wrapper = learned(page("<span>£6.10</span>"), {"price": "£6.10"})
    assert "price is not one amount" in read(wrapper, Page(page("<span>£9.00</span> <span>£7.20</span>")))[1]


@ENGINES
def test_a_fact_that_is_counted_is_doubted_where_one_is_left_out(engine):
    job = "<h1>Cook</h1><div id=facts>{}</div>".format
    wrapper = learned(job(items("Lumo", "Leeds", "Part time", "Nights")), {"city": "Leeds"})
    assert (
        "ways 1 and 2 to city"
        in read(wrapper, Page(job(items("Acme", "Full time", "Days"))), engine=engine)[1]
    )


def test_a_check_does_not_answer_where_the_first_way_refuses_a_price():
    job = "<h1>Cook</h1><div id=facts>{}</div>".format
    wrapper = learned(job(items("Lumo", "Leeds", "£30,000", "Nights")), {"city": "Leeds"})
    assert read(wrapper, Page(job(items("Acme", "£39,000", "Days"))))[0] == [(None,)]


def test_a_count_from_the_end_does_not_supply_a_missing_value():
    cards = "".join(f"<div class=card><p>{name}<p>{name[::-1]} Estate</div>" for name in TEAS)
    wrapper = learned(cards, [{"grower": "massA Estate", "name": "Assam"}])
    assert read(wrapper, Page(cards + "<div class=card><p>Chai</div>"))[0][-1] == (None, "Chai")


def recipe(needs):
    return f"<h1>Pie</h1><h2>You need</h2>{needs}<h2>Method</h2>{items('Mix it.', 'Bake it.', tag='ol')}"


NEEDS = ["2 eggs", "5 g yeast", "3 pears", "1 lemon"]
FLAT = recipe(items(*NEEDS[::-1]))
GROUPED = recipe(items("Dough" + items(*NEEDS[:2]), "Filling" + items(*NEEDS[2:])))


@ENGINES
def test_the_items_of_inner_lists_are_the_members(engine):
    wrapper = learned(FLAT, {"needs": NEEDS[:1:-1]}, GROUPED)
    assert read(wrapper, Page(GROUPED), engine=engine) == ([(NEEDS,)], "")


def test_a_list_taught_in_groups_is_read_without_them():
    wrapper = learned(GROUPED, {"needs": NEEDS[:3]})
    assert read(
        wrapper,
        Page(GROUPED),
    ) == ([(NEEDS,)], "")
    assert read(wrapper, Page(FLAT)) == ([(NEEDS[::-1],)], "")


def test_inner_lists_that_no_sample_had_are_a_doubt():
    assert "ways 1 and 2 to needs" in read(learned(FLAT, {"needs": NEEDS[:1:-1]}), Page(GROUPED))[1]


def test_a_step_with_bullets_of_its_own_is_not_dropped():
    other = FLAT.replace("Bake it.", "Bake it until it is done, with:" + items("foil"))
    [(steps,)], _ = read(learned(FLAT, {"steps": ["Mix it.", "Bake it."]}, other), Page(other))
    assert steps[1].startswith("Bake it until")


@pytest.mark.parametrize(
    "advert",
    [
        "<li class=item><p>Join our club today</p><a href=j>Learn more</a>",
        "<li class='item promo'><a href=x><img src=x.png></a><h3>Summer sale</h3><p>Half off</p>",
    ],
)
def test_an_advert_between_cards_is_no_record(advert):
    teas = [(name, f"{name[::-1]} Estate", price) for name, price in TEAS.items()]
    card = "<li class=item><a href=x><img src=x.png></a><h3>{}</h3><p>{}</p><div><b>{}</b></div>"
    cards = [card.format(*tea) for tea in teas]
    page = "<ul class=results>" + "".join([*cards[:3], advert, *cards[3:]])
    wrapper = learned(page, [dict(zip(("name", "grower", "price"), teas[0], strict=True))])
    assert read(wrapper, Page(page)) == (teas, "")


def test_a_paragraph_with_none_of_the_labels_is_no_record():
    row = (
        "<div><div class=half><p>{1}<br>Docket: {0}<br>Filed: {2}</div><div class=half><p>{1} is affirmed<br>"
    )
    page = court(row + "Costs are denied</div></div>")
    assert read(taught_cases(page, 1), page)[0] == CASES


def test_a_code_with_other_words_beside_it_is_reported():
    row = "<div class=case><p class=no>{}</p><p class=name>{}</p><p class=day>{}</p></div>"
    wrapper = taught_cases(court(row))
    assert read(wrapper, court(row.replace("{}", "{}, 24-0001", 1)))[1] == ""
    assert f"{FIELDS[0]} is unlike the examples" in read(wrapper, court(row.replace("{}", "{} 3.2 MB", 1)))[1]


def test_a_class_is_known_without_the_ending_that_each_build_changes():
    page = "<main><h1>Tea</h1><div><p>Fresh</p>{}<p class=Item_grower__{}>{}</p></div></main>".format
    wrapper = learned(page("", "x7Kq2", "Elm Estate"), {"grower": "Elm Estate"})
    assert read(wrapper, Page(page("<p>New</p>", "9PzWa", "Fir Estate")))[0] == [("Fir Estate",)]


def test_a_name_that_a_card_shortens_is_read_from_the_attribute():
    teas = [(f"{name} of the first flush", price) for name, price in TEAS.items()]
    card = "<article><img src=x.png alt='{0}'><h3>{0:.9}...</h3><p>{1}</p></article>"
    page = "".join(card.format(*tea) for tea in teas)
    assert read(learned(page, [{"name": teas[0][0], "price": teas[0][1]}]), Page(page)) == (teas, "")


def test_a_list_taught_by_its_only_member_takes_more():
    def film(*countries):
        return {"Country": list(countries) if countries[1:] else countries[0], "Year": "1999"}

    wrapper = learned(film("Norway"), {"countries": ["Norway"]}, film("Norway", "UK"))
    assert read(wrapper, Page(film("Norway", "UK")))[0] == [(["Norway", "UK"],)]


def test_a_price_does_not_stand_in_for_a_missing_text():
    dish = "<div class=dish><h4>{}</h4><p>{}</p><p>{}</p></div>".format
    page = "".join(dish(name, f"Grown in {name[::-1]}", price) for name, price in TEAS.items())
    wrapper = learned(page, [{"about": "Grown in massA", "price": "£6.10"}])
    plain = Page(page + "<div class=dish><h4>Chai</h4><p>£2.00</p></div>")
    assert read(wrapper, plain)[0][-1] == (None, "£2.00")


def test_a_trim_holds_no_other_field_s_value():
    post = "<h1>Tea</h1><p class=by>By {} on {}</p>".format
    wrapper = learned(post("Ada Byrne", "1 May 2025"), {"author": "Ada Byrne", "date": "1 May 2025"})
    assert read(wrapper, Page(post("Mei Lin", "3 June 2024"))) == ([("Mei Lin", "3 June 2024")], "")


def test_a_value_goes_by_its_row_s_first_cell():
    book = "<main><h1>Emma</h1><table id=price>{}<tr><td>Paperback<td>£5.00".format
    wrapper = learned(book("<tr><td>Hardcover<td>£9.00"), {"price": "£9.00"})
    assert read(wrapper, Page(book("")))[0] == [(None,)]


def test_a_fact_goes_by_the_picture_before_it():
    def car(**facts):
        lines = "".join(f"<div><img src=/{icon}.svg alt=''><p>{text}</div>" for icon, text in facts.items())
        return f"<main><h1>{facts['paint']} coupe</h1><div class=facts>{lines}</div>"

    other = car(paint="Blue", gear="Automatic")
    wrapper = learned(car(paint="Red", fuel="Petrol", gear="Manual"), {"fuel": "Petrol"}, other)
    assert read(wrapper, Page(other))[0] == [(None,)]

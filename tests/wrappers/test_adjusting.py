import pickle
import random
from pathlib import Path

import pytest
from wrappers.wrapper_sites import write_pages

import htmlql
from htmlql import Editor, Page, UsageError
from htmlql.facts.model.equality import same
from htmlql.facts.model.notation import parse, show
from htmlql.sites.wrappers import load_wrapper

COUNTRY = """<title>{0}</title><h2>Geography</h2>
<p><b>Area:</b><br><i>total:</i> {1} sq km<br><i>land:</i> 1 sq km
<p><b>Land boundaries:</b><br><i>total:</i> 9 km<br><i>border countries:</i> {2}
<h2>People</h2><p><b>Population:</b> {3} (July 2000 est.)<p><b>Advert:</b> Buy an atlas
<h2>Government</h2><p><b>Capital:</b> {4}"""
COUNTRIES = {
    "de": ("Germany", "357,021", "Austria 784 km, Belgium 167 km, France 451 km", "82,797,408", "Berlin"),
    "be": ("Belgium", "30,510", "France 620 km, Germany 167 km", "10,241,506", "Brussels"),
    "pt": ("Portugal", "92,391", "Spain 1,214 km", "10,048,232", "Lisbon"),
}
STRANGER = "<title>Bees</title><table><tr><th>Population<td>40,000 (est.)<tr><th>Advert<td>Honey</table>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pages = {code: COUNTRY.format(*country) for code, country in COUNTRIES.items()}
    return write_pages(tmp_path_factory.mktemp("atlas"), pages | {"bees": STRANGER})


def editor(site, code="de"):
    return Editor(htmlql.convert((site / f"{code}.html").read_text()))


def adjusted(wrapper, source):
    ((_, value, complaints),) = wrapper.preview(source)
    return value, complaints


EDITS = {
    "rename": lambda page, _: page.rename("Capital", "Seat"),
    "rename one of two namesakes": lambda page, _: page.rename(("Area", "total"), "all"),
    "delete": lambda page, _: page.delete("Advert"),
    "delete a section": lambda page, _: page.delete("People"),
    "move": lambda page, _: page.move("Population", under="Government"),
    "move an only member to the top": lambda page, _: page.move("Capital"),
    "move and rename": lambda page, _: page.move("Population", "Government").rename("Population", "Heads"),
    "move out of what is deleted": lambda page, _: page.move("Population").delete("People"),
    "group": lambda page, _: page.add("Facts", []).move("Area", "Facts").move("Population", "Facts"),
    "add a constant": lambda page, _: page.add("Source", "atlas of 2000", under="People"),
    "add from the page": lambda page, facts: page.add("Size", facts[1]),
    "replace by a part": lambda page, facts: page.replace("Population", facts[3]),
    "replace by parts": lambda page, facts: page.replace("Population", {"count": facts[3], "year": "2000"}),
    "replace by a list": lambda page, facts: page.replace(
        "border countries", [each.split()[0] for each in facts[2].split(", ")]
    ),
    "rename around an edit": lambda page, _: page.delete("land").rename("Geography", "Land"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_of_one_page_is_made_on_pages_like_it(site, edit):
    wrapper = htmlql.learn({site / "de.html": EDITS[edit](editor(site), COUNTRIES["de"])}, site)
    assert not wrapper.report.warnings
    for code, facts in COUNTRIES.items():
        assert adjusted(wrapper, site / f"{code}.html") == (EDITS[edit](editor(site, code), facts).value, [])
    assert adjusted(wrapper, site / "bees.html") == (editor(site, "bees").value, [])


def test_random_edits_are_learned(site):
    labels = ["Area", "land", "border countries", "Population", "Advert", "Capital", "People", "Geography"]
    for seed in range(25):
        chance, ours, theirs = random.Random(seed), editor(site), editor(site, "be")
        for count, label in enumerate(chance.sample(labels, 2)):
            more = {"rename": [f"new{count}"], "delete": [], "move": [chance.choice(["Government", ()])]}
            action = chance.choice(list(more))
            for page in (ours, theirs):
                if label in show(page.value):
                    getattr(page, action)(label, *more[action])
        if ours.value != editor(site).value:
            wrapper = htmlql.learn({site / "de.html": ours.value})
            assert same(adjusted(wrapper, site / "be.html")[0], theirs.value), (seed, wrapper.text)


def test_a_value_that_the_page_does_not_lead_to_replaces_only_the_same_value(site):
    wrapper = htmlql.learn({site / "de.html": editor(site).replace("Capital", "Bonn")}, site)
    assert "Capital => Bonn" in show(adjusted(wrapper, site / "de.html")[0])
    assert adjusted(wrapper, site / "be.html") == (editor(site, "be").value, [])


def test_a_heading_that_is_data_is_renamed_on_every_page(tmp_path):
    html = "<h1>{0}</h1><p><b>Kind:</b> tea<p><b>Price:</b> 5"
    pages = write_pages(tmp_path, {name: html.format(name) for name in ("Assam", "Sencha", "Oolong")})
    wrapper = htmlql.learn({pages / "Assam.html": editor(pages, "Assam").rename("Assam", "Facts")}, pages)
    assert adjusted(wrapper, pages / "Sencha.html")[0] == parse('{Facts => {Kind => tea, Price => "5"}}', "")


def test_a_column_is_renamed_in_every_row():
    html = "<table><tr><th>Qty<th>Tea<tr><td>one<td>Assam<tr><td>two<td>Oolong"
    wrapper = htmlql.learn([(Page(html), Editor(htmlql.convert(html)).rename((0, 0), "Count"))])
    assert show(adjusted(wrapper, Page(html + "<tr><td>six<td>Mate"))[0]).count("Count =>") == 3


def test_data_cannot_become_a_name(site):
    edited = editor(site).replace("border countries", {"Austria": "784 km", "Belgium": "167 km"})
    with pytest.raises(UsageError, match="part of the page's data"):
        htmlql.learn({site / "de.html": edited})


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_field_replaces_its_namesake_or_is_added_at_the_top(site, tmp_path, jobs):
    fields = {"border countries": ["Austria", "Belgium"], "heads": "82,797,408"}
    htmlql.learn({site / "de.html": fields}, site).save(tmp_path / "w.hql")
    query = (
        "out : {$N => $H} :- $U : {Title => $N, heads => $H, *Land boundaries.border countries => {France}}."
    )
    result = htmlql.query(query, site, wrappers=[tmp_path / "w.hql"], jobs=jobs)
    assert result.to_python() == {"Belgium": "10,241,506", "Germany": "82,797,408"}
    assert not result.warnings


def test_records_are_added_at_the_top():
    page = Page("<div class=t><i>Assam</i><u>5</u></div><div class=t><i>Mate</i><u>7</u></div>")
    value, _ = adjusted(htmlql.learn([(page, [{"name": "Assam", "price": "5"}])]), page)
    assert show(value[0]) == 'Records => {{name => Assam, price => "5"}, {name => Mate, price => "7"}}'


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Population:", "Inhabitants:", "heads is missing"),
        ("<h2>Gov", "<p><b>Population:</b> 7<h2>Gov", "heads matches more than once"),
        ("Capital:", "Seat:", "cannot rename: Capital is missing"),
        ("<h2>Gov", "<p><b>Capital:</b> Ghent<h2>Gov", "cannot rename: Capital matches more than once"),
    ],
)
def test_a_wrapper_that_stops_fitting_names_the_pages(site, tmp_path, old, new, complaint):
    lessons = [{"heads": "82,797,408"}, editor(site).rename("Capital", "City")]
    htmlql.learn([(site / "de.html", lesson) for lesson in lessons], site).save(tmp_path / "w.hql")
    page = Page(COUNTRY.format(*COUNTRIES["be"]).replace(old, new), "http://atlas/be")
    result = htmlql.query(
        "out : {both} :- $U : {heads => $, *City => $}.", page, wrappers=[tmp_path / "w.hql"]
    )
    assert not result.value
    assert f"{complaint}: http://atlas/be" in result.warnings


def test_the_stored_format_still_opens(site):
    adjuster = pickle.loads(
        pickle.dumps(load_wrapper(Path(__file__).parents[1] / "stored" / "wrapper-1.hql"))
    )
    with htmlql.Session(wrappers=[adjuster.file]) as session:
        pages = dict(session.read(site / "pt.html"))
    assert list(map(show, pages.values())) == [
        '{Title => Portugal, Geography => {Size => {total => "92,391 sq km", land => 1 sq km}, '
        "Land boundaries => {total => 9 km, border countries => {Spain}}}, "
        'People => {Population => "10,048,232", Capital => Lisbon}, Source => atlas}'
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# htmlql wrapper, format 3\nanything new", "format 3"),
        ("out : {a}.", "not a wrapper"),
        ("recognised : {$U} :- $U : {", "w.hql:1"),
    ],
)
def test_files_that_are_no_wrappers(tmp_path, text, words):
    (tmp_path / "w.hql").write_text(text)
    with pytest.raises(UsageError, match=words):
        load_wrapper(tmp_path / "w.hql")


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("rename : {{At => Capital}}.", "needs At and To"),
        ("move : {{At => Geography, Under => Area}}.", "inside itself"),
        ("move : {{At => People, Under => Area}, {At => Area, Under => People}}.", "inside itself"),
        ("rename : {{At => Berlin, To => x}}.", "not an attribute"),
        ('warning : {"look here"}.', "look here"),
    ],
)
def test_rules_written_by_hand_get_complaints(site, tmp_path, rule, complaint):
    (tmp_path / "w.hql").write_text("recognised : {$U} :- $U : {Geography}.\n" + rule)
    result = htmlql.query(
        "out : {$X} :- $U : {Title => $X}.", site / "de.html", wrappers=[tmp_path / "w.hql"]
    )
    assert complaint in result.warnings[0]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda page: page.delete("Capitol"), "did you mean 'Capital'"),
        (lambda page: page.delete("total"), "2 places"),
        (lambda page: page.delete((9, 9)), "no member"),
        (lambda page: page.move("Geography", "Area"), "inside itself"),
        (lambda page: page.add("a", "b", under="Berlin"), "nothing can go under"),
    ],
)
def test_the_editor_refuses_places_that_it_cannot_use(site, edit, words):
    with pytest.raises(UsageError, match=words):
        edit(editor(site))

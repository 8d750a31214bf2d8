"""Teach mode, in a browser."""

import json

from workbench.workbench_server import htmlql

BOOK = """<title>{title}</title><nav><a href="1.html">First</a></nav><h1>{title}</h1>
<p><b>Cost:</b> {cost} EUR</p>{author}<p><b>Binding:</b> {binding}</p><p><b>Advert:</b> buy {title} now</p>"""
AUTHOR = '<p class="by">{}</p>'


def write_books(folder):
    folder.mkdir(exist_ok=True)
    books = [("Emma", 7, AUTHOR.format("Austen"), "cloth"), ("Kim", 9, AUTHOR.format("Kipling"), "paper")]
    for number, book in enumerate([*books, ("Beowulf", 5, "", "board")], 1):
        fields = dict(zip(("title", "cost", "author", "binding"), book, strict=True))
        (folder / f"{number}.html").write_text(BOOK.format(**fields))


def teach(tab, shown, name, value=None, at=5):
    tab.preview.get_by_text(shown).click(position={"x": at, "y": 8})
    tab.page.get_by_label("Field name").fill(name)
    if value:
        tab.page.get_by_label("Value", exact=True).fill(value)
    tab.page.keyboard.press("Enter")


def test_teach_correct_save_and_run_from_the_command_line(tab, server):
    write_books(server.folder / "pages/books")
    tab.start_with("pages/books", "Emma")
    tab.choose_tab("Teach")
    teach(tab, "Austen", "Author")
    teach(tab, "cloth", "Price", at=75)
    tab.expect_text("#yield", "paper")
    tab.expect_text("#yield .doubtful", "no Author")

    tab.press("Remove Price")
    tab.page.locator("#yield td", has_text="2.html").click()
    tab.expect_text("#tree", "Kipling")
    teach(tab, "9 EUR", "Price", "9", at=55)
    tab.expect_cells(
        "#yield",
        ["pages/books/1.html", "Austen", "7", ""],
        ["pages/books/2.html", "Kipling", "9", ""],
        ["pages/books/3.html", "null", "5", "no Author"],
    )
    tab.press("Save…")
    tab.answer("books")

    done = htmlql(server.folder, "run", "books.hql", "pages/books", "--format", "json")
    found = [(each["Author"], each["Price"]) for each in json.loads(done.stdout)]
    assert found == [("Austen", "7"), ("Kipling", "9"), (None, "5")]


def test_rename_and_delete_in_the_tree(tab, server):
    write_books(server.folder / "pages/books")
    tab.start_with("pages/books", "Emma")
    tab.choose_tab("Teach")
    tab.tree.get_by_text("Advert").click()
    tab.page.keyboard.press("Delete")
    tab.expect_count("#tree :text('Advert')", 0)
    tab.tree.get_by_text("Binding").click()
    tab.page.keyboard.press("F2")
    tab.answer("Cover")
    tab.expect_text("#tree", "Cover => cloth")
    tab.expect_text("#yield", "Cover")
    tab.expect_text("#yield", "board")
    tab.press("Save…")
    tab.answer("tidy.hql")

    shown = htmlql(server.folder, "show", "pages/books/2.html", "--wrapper", "tidy.hql").stdout
    assert "Cover => paper" in shown and "Advert" not in shown
    tab.press("Adjust pages with it in queries")
    tab.choose_tab("Query")
    tab.run("out : {$C} :- $U : {*Cover => $C}.")
    tab.expect_cells("#answers", ["cloth"], ["paper"], ["board"])


def test_rows(tab):
    tab.choose_tab("Teach")
    tab.page.select_option("#teach-kind", "rows")
    teach(tab, "Jug", "Thing")
    teach(tab, "10", "Cost")
    rows = (["Mug", "6"], ["Jug", "10"], ["Bowl", "8"])
    tab.expect_cells("#yield", *(["pages/stock.html", *row] for row in rows))


def test_the_next_card_is_a_new_row_and_gaps_are_tinted(tab, site):
    card = '<div class=quote><p class=text>{}</p>{}<a href="/about/{}">more</a></div>'
    quotes = [("Know thyself", "Thales"), ("Eureka", "Archimedes"), ("Hush", "")]
    cards = (card.format(text, by and f"<p class=author>{by}</p>", len(text)) for text, by in quotes)
    shop = site({"/": "".join(cards)})
    tab.start_with(shop.url, "Eureka")
    tab.choose_tab("Teach")
    tab.page.select_option("#teach-kind", "rows")
    teach(tab, "Know thyself", "Text")
    teach(tab, "Archimedes", "Author")
    tab.expect_text("#lessons", "Row 2")
    tab.preview.get_by_text("more").nth(1).click()
    tab.press("Its address")
    tab.page.keyboard.press("Enter")
    teach(tab, "Thales", "Author")
    tab.expect_text("#lessons", "Row 1Text => Know thyself×Author => Thales×Row 2")
    rows = (
        [f"{shop.url}/", text, by or "null", f"{shop.url}/about/{len(text)}", "" if by else "no Author"]
        for text, by in quotes
    )
    tab.expect_cells("#yield", *rows)
    tab.press("Next gap")
    tab.expect_text("#yield .doubtful[aria-selected]", "Hush")


def test_the_clicked_one_of_two_equal_values_is_taught(tab, server):
    folder = server.folder / "pages/taxes"
    folder.mkdir()
    for name, net, gross in (("1", 5, 5), ("2", 10, 12)):
        (folder / f"{name}.html").write_text(f"<table><tr><th>Net<td>£{net}<tr><th>Gross<td>£{gross}</table>")
    tab.start_with("pages/taxes", "Gross")
    tab.choose_tab("Teach")
    tab.preview.get_by_text("£5").last.click()
    tab.page.keyboard.type("Cost\n")
    tab.expect_cells("#yield", ["pages/taxes/1.html", "£5"], ["pages/taxes/2.html", "£12"])


def test_repair(tab, server):
    (server.folder / "old.html").write_text(
        "<table class=cases><tr><th>No.<th>Parties<th>Judge"
        "<tr><td>21-1042<td>Ash v. Elm<td>Lund<tr><td>21-1077<td>Oak v. Fir<td>Park</table>"
    )
    lesson = ["--example", "old.html", "docket=21-1042", "name=Ash v. Elm", "judge=Lund"]
    htmlql(server.folder, "learn", "--records", *lesson, "-o", "cases.hql")
    old = (server.folder / "cases.hql").read_text()
    cases = [("25-0031", "Hazel v. Larch"), ("25-0412", "Pine v. Rowan"), ("25-0500", "Lime v. Alder")]
    people = [("Costa", "Reyes"), ("Novak", "Ortiz"), ("Patel", "Baker")]
    card = "<div class=k><h3>{1}</h3><span>{0}</span><p class=a>{2}<p class=b>{3}</div>"
    cards = "".join(card.format(*case, *two) for case, two in zip(cases, people, strict=True))
    (server.folder / "pages/new.html").write_text(f"<main>{cards}</main>")
    tab.start_with("pages/new.html", "Hazel")
    tab.choose_tab("Teach")
    tab.press("Repair…")
    tab.answer("cases.hql")
    tab.expect_text("#teach-messages", "judge: lost")
    teach(tab, "Ortiz", "judge")
    judged = zip(cases, people, strict=True)
    tab.expect_cells("#yield", *(["pages/new.html", *case, judge] for case, (_, judge) in judged))
    tab.press("Save…")
    tab.press("Save")
    tab.expect_text("#teach-messages", "htmlql run cases-repaired.hql")
    assert (server.folder / "cases.hql").read_text() == old

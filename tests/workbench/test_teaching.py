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
    tab.press("Delete")
    tab.expect_count("#tree :text('Advert')", 0)
    tab.tree.get_by_text("Binding").click()
    tab.press("Rename")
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

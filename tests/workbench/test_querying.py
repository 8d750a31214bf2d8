"""Query mode, in a browser."""

import re

from workbench.workbench_server import ENDLESS_JOIN, ROWS, Server, htmlql

ALL = (["Mug", "6"], ["Jug", "10"], ["Bowl", "8"])


def test_query_to_result_to_datalog(tab):
    page = tab.page
    tab.run(f"# ☕🍵 counts as two\nnames : {{$N}} :- $U : {{*Name => $N}}.\n{ROWS}")
    tab.expect_cells("#answers", *ALL)
    tab.press("Price")
    tab.expect_cells("#answers", ["Mug", "6"], ["Bowl", "8"], ["Jug", "10"])
    tab.press("Download")
    with page.expect_download() as download:
        tab.press("CSV")
    assert download.value.suggested_filename == "out.csv"
    assert download.value.path().read_text() == "Name,Price\nMug,6\nBowl,8\nJug,10\n"

    page.locator("#answers td", has_text="8").click()
    tab.expect_text("#proof", 'Price => "8"')
    tab.expect_text("#tree .chosen", "8")
    tab.expect_mark_on("chosen", tab.preview.get_by_text("8"))

    page.select_option("#result-view", "Tree")
    tab.expect_text("#answers [role=tree]", "Name => Bowl")
    tab.choose_tab("Datalog")
    clauses = page.locator("#datalog .tied", has_text="# out :")
    assert "<=" in clauses.inner_text()
    clauses.hover()
    assert page.inner_text("#editor mark.rule") == ROWS.removesuffix(".")
    tab.choose_tab("Facts")
    tab.expect_text("#facts", re.compile(r"\+ label\(\d+, 'Mug'\)"))


def test_mistakes_are_marked_and_empty_answers_explained(tab):
    tab.editor.fill("# 🍵\nout : {$Typo} :- $U : {*Name => $N}.")
    tab.expect_text("#mistake", "Line 2:")
    assert tab.page.inner_text("#editor mark.error") == "$Typo"
    tab.run("out : {$N} :- $U : {*Nmae => $N}.")
    tab.expect_text("#messages", "Name")
    tab.expect_count("#editor mark.error", 0)
    tab.press("Show where the matches run out")
    tab.expect_text("#proof", "Nmae")


def test_pointing_and_click_to_pattern(tab):
    tab.preview.get_by_text("Jug").hover()
    tab.expect_text("#tree .pointed", "Jug")
    tab.tree.get_by_text("Bowl").hover()
    tab.expect_mark_on("pointed", tab.preview.get_by_text("Bowl"))

    tab.preview.get_by_text("Jug").click()
    tab.expect_query("picked : [{Name => $Name}] :-\n    $Page : {*Name => $Name}.\n")
    tab.tree.get_by_text("10").click()
    tab.expect_query(re.compile(re.escape("{*{Name => $Name, ?Price => $Price}}")))
    tab.page.keyboard.press("Control+Enter")
    tab.expect_cells("#answers", *ALL)

    tab.editor.fill('mine : {{Name => $Name}} :- $Name = "}. {", $U : {}')
    tab.editor.press("ArrowLeft")
    tab.preview.get_by_text("Mug").click()
    tab.expect_query('mine : {{Name => $Name, Name => $Name2}} :- $Name = "}. {", $U : {*Name => $Name2}')
    tab.editor.press("Control+z")
    tab.expect_query('mine : {{Name => $Name}} :- $Name = "}. {", $U : {}')


def test_by_keyboard_alone_and_after_a_reload(tab):
    keys = tab.page.keyboard
    for key in ("F6", "F6", "End", "Enter"):
        keys.press(key)
    tab.expect_query(re.compile(r"\*Price => \$Price"))
    keys.press("Control+Enter")
    tab.expect_cells("#answers", ["6"], ["10"], ["8"])
    for key in ("F6", "F6", "ArrowDown", "Enter"):
        keys.press(key)
    tab.expect_text("#tree .chosen", "10")

    reached = []
    for _ in range(30):
        keys.press("Tab")
        reached.append(tab.page.evaluate("document.activeElement.id"))
    assert {"project", "page-list", "tree", "split-rows", "run", "result-view"} <= set(reached)
    tab.page.reload()
    tab.expect_query(re.compile(r"\*Price => \$Price"))


def test_an_example_is_ready_to_run_in_light_and_dark(tab):
    tab.page.select_option("#project", label="Example: Crawl a catalogue")
    tab.page.locator("#answers td", has_text="Japan").click()
    tab.expect_text("#proof", "because of")
    tab.expect_text("#tree .chosen", "Japan")
    paper = "getComputedStyle(document.body).backgroundColor"
    light = tab.page.evaluate(paper)
    tab.press("Switch between light and dark")
    assert (light, tab.page.evaluate(paper)) == ("rgb(255, 255, 255)", "rgb(25, 28, 34)")
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_cancel_and_a_hundred_thousand_rows(tab, server):
    tab.run(ENDLESS_JOIN)
    tab.expect_count("#run-status progress", 1)
    tab.press("Cancel")
    tab.expect_text("#run-status", "Cancelled")

    (server.folder / "pages/lines.txt").write_text("\n".join(f"line {number}" for number in range(100_000)))
    tab.run('out : {$Line} :- "pages/lines.txt" : {$Line}.')
    tab.expect_text("#pager", "1–200 of 100,000 rows")
    tab.press("Last rows")
    tab.expect_text("#answers tbody tr:last-child", "99999")
    tab.page.select_option("#result-view", "Tree")
    assert tab.page.evaluate("document.querySelectorAll('*').length") < 6_000


def test_named_parts_of_a_line_can_be_clicked(tab, site):
    card = """<div class=quote><span class=text>{}</span> by <small class=author>{}</small>
    <div>Tags: <a class=tag href=a>old</a> <a class=tag href=b>{}</a></div></div>"""
    quotes = [("Know thyself", "Thales", "wise"), ("Eureka", "Archimedes", "wet")]
    tab.start_with(site({"/": "".join(card.format(*each) for each in quotes)}).url, "Eureka by Archimedes")
    for text, name in (("Eureka", "$Text"), ("Archimedes", "$Author"), ("wet", "[$Tags]")):
        tab.preview.get_by_text(text).click()
        tab.expect_query(re.compile(re.escape(f"=> {name}")))
    tab.press("Run")
    tab.expect_cells("#answers", *([text, by, f"old; {tag}"] for text, by, tag in quotes))
    tab.page.locator("#answers td", has_text="Archimedes").first.click()
    tab.expect_text("#tree .chosen", "Eureka by Archimedes")
    tab.expect_mark_on("chosen", tab.preview.get_by_text("Archimedes"))


def test_a_card_s_heading_a_plain_part_and_the_space_in_a_cell_can_be_clicked(tab, site):
    card = "<div class=card><h3>{}</h3><p><span>{}</span><em>net</em></div>"
    table = "<table width=500><tr><th>No<th>Thing<tr><td>71<td>Pot<tr><td>72<td><a href=b>Pan</a></table>"
    tab.start_with(site({"/": "".join(card.format(*each) for each in ALL) + table}).url, "Bowl")
    tab.tree.get_by_text("Jug").click()
    tab.preview.get_by_text("10").click()
    tab.expect_query(re.compile("span"))
    tab.press("Run")
    tab.expect_cells("#answers", *ALL)
    tab.press("New rule")
    tab.preview.locator("td").last.click()
    tab.expect_query(re.compile(re.escape("{*Thing => $Thing}")))


def test_a_bold_title_abutting_spans_and_a_currency_s_sign_can_be_clicked(tab, site):
    card = """<div class=card><b>{}</b><div><span>Stock</span><span>{} left</span></div>
    <p class=price><span class=sign>£</span><span class=whole>{}</span></div>"""
    cards = "".join(card.format(name, at, price) for at, (name, price) in enumerate(ALL))
    tab.start_with(site({"/": f"<meta charset=utf-8>{cards}"}).url, "Bowl")
    for text in ("Mug", "0 left", "£"):
        tab.preview.get_by_text(text, exact=True).first.click()
    tab.expect_query(re.compile(r"\$Price"))
    tab.press("Run")
    tab.expect_cells("#answers", *([name, f"{at} left", f"£{price}"] for at, (name, price) in enumerate(ALL)))


def test_spans_that_only_data_attributes_name_are_clicked_apart(tab, site):
    card = "<div class=card><p><span data-field=name>{}</span> <span data-field=cost>{}</span></div>"
    tab.start_with(site({"/": "".join(card.format(*row) for row in ALL)}).url, "Bowl")
    for text in ALL[0]:
        tab.preview.get_by_text(text, exact=True).click()
    tab.expect_query(re.compile("cost"))
    tab.press("Run")
    tab.expect_cells("#answers", *ALL)


def test_clicks_join_their_rule_after_other_keys_an_undo_and_a_reload(tab):
    tab.preview.get_by_text("Jug").click()
    tab.expect_query(re.compile("Name"))
    tab.editor.press("ArrowUp")
    tab.preview.get_by_text("8").click()
    tab.expect_query(re.compile("Price"))
    whole = tab.editor.input_value()
    tab.editor.press("Control+z")
    tab.editor.press("Control+End")
    tab.editor.press_sequentially("# mine")
    tab.reload()
    tab.preview.get_by_text("10").click()
    tab.expect_query(f"{whole}# mine")
    tab.press("Run")
    tab.expect_cells("#answers", *ALL)

    tab.editor.press("x")
    tab.press("Download")
    tab.expect_text("#downloads", "Run the query")
    tab.expect_count("#downloads button", 0)


def test_clicks_behind_links_and_the_pages_that_do_not_fit(tab, site):
    item = '<li><a href="/item/{0}">{0}</a>'
    routes = {
        "/": f"<ul>{item.format('mug')}{item.format('jug')}</ul><a href='/?page=2'>Next</a>",
        "/?page=2": f"<ul>{item.format('pot')}</ul>",
        "/item/mug": "<p><b>Made in:</b> Stoke",
        "/item/jug": "<p>Unknown",
        "/item/pot": "<p><b>Made in:</b> Delft",
    }
    tab.start_with(site(routes).url, "mug")
    tab.preview.get_by_text("mug").click()
    tab.preview.get_by_text("Next").click(modifiers=["Control"])
    tab.preview.get_by_text("pot").click(modifiers=["Control"])
    tab.tree.get_by_text("Delft").click()
    tab.expect_text("#choices", "Fits 2 of 3 pages")
    tab.page.get_by_label("Pages that do not fit").select_option(index=1)
    tab.expect_text("#tree", "Unknown")
    tab.press("Run")
    tab.expect_cells("#answers", ["mug", "Stoke"], ["jug", "null"], ["pot", "Delft"])
    tab.expect_count("#messages *", 0)


def test_a_doubt_is_shown_and_an_answer_leads_to_its_own_cell(tab, site):
    tab.start_with(site({"/": "<table><tr><th>Won<th>Lost<tr><td>3<td>3<tr><td>3<td>3</table>"}).url, "Won")
    rule = "{Won => $W, Lost => $L}"
    tab.run(f"out : {{{rule}}} :- $U : {{*{rule}}}.")
    tab.expect_text("#messages", re.compile(r"Doubt at line 1: .*\[rows-merged\]"))
    tab.run(f"out : [{rule}] :- $U : {{*{rule}}}.")
    tab.expect_count("#answers td", 4)
    tab.page.locator("#answers td").last.click()
    tab.expect_text("#proof", "Lost")
    tab.expect_mark_on("chosen", tab.preview.locator("td").last)


def test_a_run_outlasts_the_help_but_not_a_reload(tab):
    tab.run(ENDLESS_JOIN)
    tab.expect_count("#run-status progress", 1)
    tab.press("Keys")
    tab.page.keyboard.press("Escape")
    tab.expect_count("#keys:popover-open", 0)
    tab.expect_text("#run-status", "2 s")
    tab.reload()
    tab.run(ROWS)
    tab.expect_cells("#answers", *ALL)


def test_an_example_that_is_saved_elsewhere_gives_the_same_answer(tab, server):
    tab.page.select_option("#project", label="Example: Crawl a catalogue")
    tab.expect_text("#pager", "6 rows")
    tab.press("Save…")
    tab.answer("crawl")
    done = htmlql(server.folder, "run", "crawl.hql", "--format", "jsonl")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 6)


def test_work_outlasts_the_server(browser_page, tmp_path):
    from workbench.workbench_tab import Tab

    (tmp_path / "a.html").write_text("<p><b>Name:</b> Mug")
    first = Server(tmp_path, "a.html", "--set", "Unused=http://ann:sesame@127.0.0.1/")
    try:
        tab = Tab(browser_page, first, name="kept")
        tab.editor.fill("# typed")
        tab.choose_tab("Teach")
        tab.tree.get_by_text("Mug").click()
        with tab.page.expect_response(
            lambda reply: "keep_work" in reply.url and "Cup" in reply.request.post_data
        ):
            tab.page.keyboard.type("Cup\n")
    finally:
        first.stop()
    (kept,) = tmp_path.glob(".state/**/*.json")
    assert "sesame" not in kept.read_text()
    second = Server(tmp_path, "a.html")
    try:
        tab = Tab(browser_page, second, name="kept")
        tab.expect_text("#lessons", "Cup => Mug")
        tab.choose_tab("Query")
        tab.expect_query("# typed")
        tab.page.once("dialog", lambda question: question.accept())
        tab.press("Start over")
        tab.expect_query(re.compile("Click a value above"))
    finally:
        second.stop()

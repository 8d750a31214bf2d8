"""The workbench in a browser tab, by what a user sees and does."""

from itertools import count

from playwright.sync_api import expect

PATIENCE = 30_000
VISITS = count()
expect.set_options(timeout=PATIENCE)


class Tab:
    def __init__(self, page, server, name=None):
        self.page = page
        self.errors = []
        self.preview = page.frame_locator("#preview")
        self.tree = page.locator("#tree")
        self.editor = page.get_by_role("textbox", name="Query", exact=True)
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        # The workbench keeps its work by address, so a new one starts afresh in the shared tab.
        self.url = f"{server.url}&visit={name or next(VISITS)}"
        page.goto(self.url)
        expect(self.tree).to_contain_text("Mug")

    def reload(self):
        self.page.reload()
        expect(self.tree.get_by_role("treeitem").first).to_be_visible()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose_tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def start_with(self, source, showing):
        self.page.select_option("#project", label="Start from nothing")
        self.add(source)
        expect(self.tree).to_contain_text(showing)

    def add(self, text):
        box = self.page.get_by_label("Add a source")
        box.fill(text)
        box.press("Enter")

    def run(self, text):
        self.editor.fill(text)
        self.press("Run")

    def answer(self, text):
        """In the dialog."""
        box = self.page.get_by_role("dialog").get_by_role("textbox")
        box.fill(text)
        box.press("Enter")
        expect(box).to_be_hidden()

    def expect_text(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def expect_cells(self, selector, *rows):
        expect(self.page.locator(f"{selector} td")).to_have_text([cell for row in rows for cell in row])

    def expect_query(self, text):
        expect(self.editor).to_have_value(text)

    def expect_count(self, selector, wanted):
        expect(self.page.locator(selector)).to_have_count(wanted)

    def expect_mark_on(self, kind, element):
        """The mark's middle lies within the element of the preview."""
        box = element.bounding_box()
        is_inside = """([kind, box]) => {
            const mark = document.querySelector(`#marks .${kind}`)?.getBoundingClientRect();
            const [x, y] = [mark?.x + mark?.width / 2 - box.x, mark?.y + mark?.height / 2 - box.y];
            return 0 < x && x < box.width && 0 < y && y < box.height && mark.height < box.height + 2;
        }"""
        expect(self.page.locator(f"#marks .{kind}").first).to_be_visible()
        assert self.page.evaluate(is_inside, [kind, box])

"""Clicks without a browser: the workbench's own actions, and the query that its editor makes of them."""

import htmlql
from htmlql.facts.model.objects import text_of
from htmlql.ui.workbench.browsing import open_page
from htmlql.ui.workbench.desk import Desk
from htmlql.ui.workbench.launch import Launch
from htmlql.ui.workbench.picking import fit, link_patterns, patterns


class Clicking:
    def __init__(self, folder, *pages, suffix="html"):
        """The first page is the one that is open."""
        self.paths = [folder / f"{number}.{suffix}" for number in range(len(pages))]
        for path, text in zip(self.paths, pages, strict=True):
            path.write_text(text)
        self.sources = list(map(str, self.paths))
        self.desk = Desk(Launch(self.sources, {"cache": False}), print)
        self.page = open_page(self.desk, self.sources[0], self.sources)

    def node(self, text):
        """Of the last place that shows the text."""
        return max(
            node for node, (kind, _, own) in enumerate(self.page["tree"]) if own == text and kind != "link"
        )

    def picks(self, texts):
        return [{**self.spot(text), "name": f"V{number}"} for number, text in enumerate(texts)]

    def spot(self, text):
        """A text that is only a part of a line is clicked by its element, as in the preview."""
        tree = self.page["tree"]
        if any(own == text for _, _, own in tree):
            return {"node": self.node(text)}
        elements = self.desk.pages[self.page["key"]].elements
        return {
            "node": next(node for node, (_, _, own) in enumerate(tree) if text in own),
            "element": max(number for number, element in elements.items() if element.text() == text),
        }

    def click(self, *texts, alone=False, **around):
        """With `alone`, the other pages are not known yet."""
        self.around = {"sources": self.sources[: 1 if alone else None], **around}
        self.reply = patterns(self.desk, self.page["key"], self.picks(texts), self.around)
        first, *others = (each["choices"][0] for each in self.reply["patterns"])
        self.members = ", ".join([first["text"], *(each["optional"] for each in others)])
        head = ", ".join(self.reply["fields"][f"V{number}"] for number in range(len(texts)))
        self.query = f"picked : [{{{head}}}] :- $Page : {{{self.members}}}."
        return self

    def rows(self):
        """On all the pages. A run with a doubt fails."""
        result = htmlql.query(self.query, *self.paths, cache=False, jobs=1, strict=True)
        assert not result.warnings, self.query
        return [
            [None if field.value is None else text_of(field.value) for field in row] for row in result.value
        ]

    def fit(self):
        written = [each | {"text": each["choices"][0]["text"]} for each in self.reply["patterns"]]
        return fit(self.desk, self.page["key"], written, self.around)

    def link(self, text, *offered):
        return link_patterns(self.desk, self.page["key"], self.node(text), self.picks(offered))

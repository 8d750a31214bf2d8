"""Properties that hold on any page. `HTMLQL_FUZZ=50000` tries that many pages instead of a few hundred."""

import itertools
import os
import random
import re
import unicodedata

from html_pages import parsed, random_page

from htmlql.facts.model.notation import parse, show
from htmlql.facts.model.objects import Attributed, Link, List, unstruck_text
from htmlql.facts.reading.html.convert import page_object
from htmlql.facts.reading.html.document_order import ranks_among
from htmlql.facts.reading.html.origins import origins, preorder
from htmlql.facts.reading.html.reader import Reader
from htmlql.facts.reading.html.tags import descendants

SEEDS = range(int(os.environ.get("HTMLQL_FUZZ", 300)))


def mangled(seed):
    pick = random.Random(seed)
    tokens = re.findall(r"<[^>]*>|[^<]+", random_page(seed))
    for _ in range(pick.randint(0, 8)):
        tokens.insert(pick.randrange(len(tokens)), pick.choice([*tokens, "<", "&#0;", "<svg>", "<frameset>"]))
    return "".join(token for token in tokens if pick.random() > 0.03)


def numbered(seed):
    """A random page in which many texts are words that occur once."""
    numbers = itertools.count()
    return re.sub(r"(?<=>)(?:Area|total|5 km)", lambda _: f"w{next(numbers)}w ", random_page(seed))


def test_only_well_formed_objects_come_out():
    for seed in SEEDS:
        markup = parsed(mangled(seed), "lexbor" if seed % 8 else "html5lib")
        page = markup.convert()
        for value in (page, *map(markup.content, descendants(markup.root, seen_only=False))):
            for part in preorder(value):
                assert isinstance(part, str | Link | Attributed | List), seed
                if isinstance(part, str):
                    assert part == part.strip() == unicodedata.normalize("NFC", part), seed
        assert show(parse(show(page), "page")).replace('"', "") == show(page).replace('"', ""), seed


def test_plain_cells_are_read_as_by_the_general_rules():
    """A reader that filters text takes no shortcut for them."""
    cells = ["Area", "5", "5", "#", "a:", "b: c", "", "<a href=u>x:</a>", "<a href=u class=strike>5</a>"]
    for seed in SEEDS:
        pick = random.Random(seed)
        tags = pick.choice([("th", "td"), ("th", "td"), ("td", "td"), ("th", "td", "td")])
        rows = ("<tr>" + "".join(f"<{tag}>{pick.choice(cells)}" for tag in tags) for _ in range(seed % 3 + 1))
        headings = pick.choice(["", "<tr><th>A<th>B"])
        markup = parsed(f"<b>Size:</b><table>{headings}{''.join(rows)}</table>{random_page(seed)}")
        general = Reader(markup)
        general.filters_text = True
        expected, found = page_object(general), markup.convert()
        assert (found, unstruck_text(found)) == (expected, unstruck_text(expected)), seed


def test_no_visible_word_is_lost():
    for seed in SEEDS:
        html = numbered(seed)
        markup = parsed(html)
        # Submit buttons are implied, a menu or an object shows no loose text, and
        # column headings appear only in records, which a row across the table is not.
        if not re.search("<button|<object|<select|colspan", html):
            seen = " ".join(node.text_content or "" for node in descendants(markup.body))
            kept = " ".join(part for part in preorder(markup.convert()) if isinstance(part, str))
            assert set(re.findall(r"w\d+w", seen)) <= set(re.findall(r"w\d+w", kept)), (seed, html)


def test_each_text_comes_from_an_element_that_shows_it():
    checked = 0
    for seed in SEEDS:
        html = numbered(seed)
        markup = parsed(re.sub(r"<(input|select)", "<br", html))
        page = markup.convert()
        for part, element in zip(preorder(page), origins(markup, page), strict=True):
            if isinstance(part, str) and re.fullmatch(r"w\d+w", part):
                own = [node.text_content or "" for node in descendants(element) if node.parent == element]
                assert part in " ".join(own) or len(own) > 1, (seed, part)
                checked += 1
    assert checked > len(SEEDS) / 2


def test_a_few_nodes_rank_as_they_do_among_all():
    for seed in SEEDS[:60]:
        markup = parsed(numbered(seed), ("lexbor", "html5lib")[seed % 4 == 0])
        nodes = [markup.root, *descendants(markup.root, seen_only=False)]
        few = random.Random(seed).choices(nodes, k=12)
        ranks = ranks_among(few)
        assert sorted(few, key=lambda node: ranks[node.mem_id]) == sorted(few, key=markup.rank), seed

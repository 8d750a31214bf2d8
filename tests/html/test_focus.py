"""A focused conversion is held to the plain one."""

import random
import re
from contextlib import suppress

import pytest
from html_pages import corpus_pages, needs_corpora, parsed, random_page
from plain_way import outcomes

import htmlql
from htmlql.facts.model.objects import Attributed, List, labels_of, text_of, unstruck_text
from htmlql.facts.reading.document import Focus
from htmlql.facts.reading.html import markup as markup_module
from htmlql.facts.reading.html.focus import focused_object
from htmlql.facts.reading.html.origins import preorder
from htmlql.translator.passes.pattern_shapes import required_words


def promised(page, focus):
    """The wanted objects in order, with their texts, and for `together` the groups that share a list."""

    def wanted(value):
        names = labels_of(value) if isinstance(value, Attributed) else ()
        has_word = any(re.search(word, name, re.IGNORECASE) for word in focus.words for name in names)
        return has_word or not focus.labels.isdisjoint(names)

    found = [(value, text_of(value), unstruck_text(value)) for value in preorder(page) if wanted(value)]
    lists = (value for value in preorder(page) if isinstance(value, List) and focus.together)
    groups = [group for members in lists if len(group := list(filter(wanted, members))) > 1]
    return found, groups


def check_focus(markup, pick, tries):
    """Returns how many tries took the shortcut and found something."""
    whole = markup.convert()
    known = sorted(
        {label for value in preorder(whole) if isinstance(value, Attributed) for label in labels_of(value)}
    )
    shortcuts = 0
    for _ in range(tries):
        labels = pick.sample([*known, "Area"], pick.randint(1, 2 if known else 1))
        focus = Focus(frozenset(labels), together=pick.random() < 0.5)
        if pick.random() < 0.25 and (runs := re.findall("[a-z]{3,}", labels[0].lower())):
            run = pick.choice(runs)
            focus = Focus(frozenset(labels[1:]), words=frozenset([run[pick.randrange(len(run) - 2) :]]))
        focused = focused_object(markup, focus)
        if focused is not None:
            expected = promised(whole, focus)
            assert promised(focused, focus) == expected, (focus, markup.text[:3000])
            shortcuts += bool(expected[0])
    return shortcuts


def test_random_pages():
    assert sum(check_focus(parsed(random_page(seed)), random.Random(seed), 4) for seed in range(1500)) > 1000


def test_random_pages_inside_a_form():
    pages = (parsed(f"<form>{random_page(seed)}</form>") for seed in range(1500, 1800))
    assert sum(check_focus(page, random.Random(seed), 4) for seed, page in enumerate(pages)) > 200


def page_of_headings(pick, depth=4):
    if depth == 0 or pick.random() < 0.3:
        rank, name = pick.choice("2233"), pick.choice(["Area", "Net", "total", "Notes", "Steps", "Tips"])
        return pick.choice(
            [f"<h{rank}>{name}</h{rank}><p>5</p>"] * 4 + ["<p>6</p>", f"<p><b>{name}:</b></p>"]
        )
    tag = pick.choice(["div"] * 6 + ["section", "div class=card", "li", "form", "div hidden"])
    inside = "".join(page_of_headings(pick, depth - 1) for _ in range(pick.randint(1, 3)))
    return f"<{tag}>{inside}</{tag.split()[0]}>"


def test_random_pages_of_headings():
    picks = map(random.Random, range(500))
    assert (
        sum(check_focus(parsed(f"<div>{page_of_headings(p)}<h1>End</h1></div>"), p, 4) for p in picks) > 300
    )


@pytest.mark.parametrize(
    "pattern",
    [
        "Title => $X",
        "Title => $X, *{Area => $Y, Net => $}",
        "Title => $X, *Title => $Y",
        "*(Area | Net | Title) => $X",
        "*/^net|eigh(t)$|TITLE?/i => $X",
        "*{Area => $X, ?Net => $Y, not total => $}",
        "*(Area => $X | total => {$X})",
        '*{(Area | total) => $X, (Net | "Net weight") => $Y}',
    ],
)
def test_a_query_finds_what_it_finds_in_whole_pages(pattern, monkeypatch):
    bodies = [random_page(seed).replace("Größe", "Title") for seed in range(150)]
    pages = [htmlql.Page(f"<title>Tea</title>{body}", f"p{seed}") for seed, body in enumerate(bodies)]
    query = f"out : [[$U, $X{', $Y' * ('$Y' in pattern)}]] :- $U : {{{pattern}}}."
    shortcuts = outcomes(monkeypatch, markup_module, "focused_object")
    found = htmlql.query(query, pages, jobs=1).value
    assert found
    assert sum(page is not None for page in shortcuts) > 20
    monkeypatch.setattr(markup_module, "focused_object", lambda *_: None)
    assert htmlql.query(query, pages, jobs=1).value == found


@needs_corpora
def test_real_pages():
    assert sum(check_focus(markup, random.Random(path.name), 6) for path, markup in corpus_pages(20)) > 100


def test_the_rest_of_the_page_is_not_converted():
    page = "<p>Intro</p><table><tr><td><b>Size:</b><tr><td>5</table><p>Outro</p>"
    found = parsed(page).convert(Focus(frozenset(["Size"])))
    assert text_of(found) == "Size: 5"


def test_a_text_that_only_starts_like_the_label_is_passed_over():
    found = parsed("S<p>SKU</p><form><p>M<p><b>SKU:</b> 5</form>").convert(Focus(frozenset(["SKU"])))
    assert text_of(found) == "SKU SKU: 5"


def test_a_long_word_is_found():
    word = "Donaudampfschifffahrtsgesellschaft"
    assert text_of(parsed(f"<p>Intro<p><b>{word}:</b> 5").convert(Focus(frozenset([word])))) == f"{word}: 5"


@pytest.mark.parametrize(
    "label",
    [
        "<b>Net</b> <b>weight:</b>",
        "<b>N<span hidden>x</span>et weight:</b>",
        "<b>Net&nbsp;\n weight :</b>",
        "<b>Net wei&shy;ght:</b>",
        "<b>N<a href=e aria-label='et weight'></a>:</b>",
        "<h2>Net<br>weight</h2>",
        "<h2><img src=i alt='Net weight'></h2>",
    ],
)
@pytest.mark.parametrize(
    "focus", [Focus(frozenset(["Net weight"])), Focus(frozenset(), words=frozenset(["net"]))]
)
def test_a_label_is_found_however_it_is_written(label, focus):
    found, _ = promised(parsed(f"<p>Intro</p><div>{label} 5 g</div>").convert(focus), focus)
    assert [value.value for value, *_ in found] == ["5 g"]


def test_a_label_in_a_struck_block_is_struck():
    page = parsed("<p>Intro</p><div class=old-price><div><p><b>Price:</b> 5</p></div></div>")
    focus = Focus(frozenset(["Price"]))
    found = promised(page.convert(focus), focus)
    assert found == promised(page.convert(), focus)
    assert [(text, unstruck) for _, text, unstruck in found[0]] == [("Price: 5", "Price:")]


@pytest.mark.parametrize("label", ["PRİCE", "PRI\u0307CE", "prıce", "<i>P</i>r<span hidden>x</span>ice"])
def test_a_word_is_found_wherever_a_regular_expression_finds_it(label):
    page = htmlql.Page(f"<p>Intro</p><h2>Our {label}</h2><p>5</p><h2>End</h2>")
    assert htmlql.query("out : {$P} :- $U : {*/price/i => $P}.", page).value == List(["5"])


def test_every_match_of_a_regular_expression_has_one_of_its_required_words():
    pick, checked = random.Random(1), 0
    parts = [
        "abc",
        "ab",
        "c",
        "cab",
        "?",
        "*",
        "+",
        "|",
        "(",
        "(?:",
        ")",
        "[ab]",
        "[)|]",
        r"\|",
        r"\x61",
        "{0,2}",
    ]
    parts += ["{", "}", "(?x)", " ", "#", "(?!", "."]
    texts = ["".join(pick.choices(["a", "b", "c", "ab", "abc", "|", "{"], k=n % 6)) for n in range(60)]
    for regex in ("".join(pick.choices(parts, k=pick.randint(1, 6))) for _ in range(8000)):
        with suppress(re.error):
            matched = list(filter(re.compile(regex).search, texts))
            if all(words := required_words(regex)):
                assert all(any(word in text for word in words) for text in matched), regex
                checked += len(matched)
    assert checked > 1000

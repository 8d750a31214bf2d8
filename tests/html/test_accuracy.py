"""Real pages are read at least this well."""

from html_pages import CORPORA, corpus_pages, needs_corpora, parsed

from htmlql.benchmarks import reading_accuracy

pytestmark = needs_corpora


def test_wikipedia_tables():
    assert reading_accuracy.table_pairs(CORPORA).share >= 0.93


def test_visible_words():
    assert reading_accuracy.visible_words(CORPORA).share >= 0.995


def test_labelled_values():
    assert reading_accuracy.labelled_values(CORPORA).share >= 0.70


def test_the_parsers_agree():
    for path, markup in corpus_pages(90):
        assert parsed(markup.text, "html5lib").convert() == markup.convert(), path

"""How much of the real corpora is read rightly, and how often learned wrappers are right."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from htmlql.benchmarks import modern_accuracy, reading_accuracy
from htmlql.benchmarks.plan import LeftOutError, Scoring, part_of

_Shares = Iterator[tuple[str, float, int | None]]


def _share(measure: str, score: reading_accuracy.Score) -> tuple[str, float, int]:
    return measure, score.share, score.out_of


def _require(*packages: str) -> None:
    for package in packages:
        if not find_spec(package):
            raise LeftOutError(f"what needs {package}, which htmlql's `bench` extra brings")


def _table_pairs(corpora: Path) -> _Shares:
    part_of(corpora, "tables/wikipedia")
    yield _share("true (heading, cell) pairs read, mean of tables", reading_accuracy.table_pairs(corpora))
    _require("pandas", "lxml")
    yield _share("the same, by pandas.read_html", reading_accuracy.table_pairs_by_pandas(corpora))


def _visible_words(corpora: Path) -> _Shares:
    part_of(corpora, "pages")
    yield _share("visible words that reach the model", reading_accuracy.visible_words(corpora))


def _labelled_values(corpora: Path) -> _Shares:
    part_of(corpora, "swde")
    yield _share("SWDE's true values that stand under a label", reading_accuracy.labelled_values(corpora))


def _parser_agreement(corpora: Path) -> _Shares:
    part_of(corpora, "pages")
    yield _share("pages that give one object on both parsers", reading_accuracy.parser_agreement(corpora))


def _right_and_wrong(measure: str, judged: Iterable[modern_accuracy.Judged]) -> _Shares:
    found = modern_accuracy.shares(judged)
    yield f"{measure}: right", found.right, found.out_of
    yield f"{measure}: wrong", found.wrong, found.out_of


def _statements(corpora: Path) -> _Shares:
    found = modern_accuracy.shares(modern_accuracy.statement_figures(part_of(corpora, "modern/sec-tables")))
    yield "figures in their label's row and year's column", found.right, found.out_of


def _near(corpora: Path) -> _Shares:
    recipes = part_of(corpora, "modern/recipes")
    yield from _right_and_wrong("cooking times by their wording", modern_accuracy.cooking_times(recipes))


def _published(corpora: Path) -> _Shares:
    folders = {corpus: part_of(corpora, f"modern/{corpus}") for corpus in modern_accuracy.PUBLISHED}
    for corpus, folder in folders.items():
        yield from _right_and_wrong(
            f"{corpus}, by schema()", modern_accuracy.published_values(folder, corpus)
        )
    _require("extruct")
    from htmlql.benchmarks.extruct_items import by_extruct

    for corpus, folder in folders.items():
        judged = modern_accuracy.published_values(folder, corpus, by_extruct)
        yield from _right_and_wrong(f"{corpus}, by extruct", judged)


def _price(corpora: Path) -> _Shares:
    prices = part_of(corpora, "modern/prices")
    yield from _right_and_wrong("texts of prices, by price()", modern_accuracy.price_texts(prices))


def _clicks(corpora: Path) -> _Shares:
    part_of(corpora, "tables/wikipedia")
    from htmlql.benchmarks.click_accuracy import click_accuracy

    every, held_out = click_accuracy(corpora)
    yield _share("tables whose true rows two clicks give exactly", every)
    yield _share("the same, of the held-out tables", held_out)


def _wrappers(corpora: Path) -> _Shares:
    part_of(corpora, "swde")
    _require("lxml")
    from htmlql.benchmarks.wrapper_accuracy import swde_accuracy

    for examples, taught in ((1, "one example page"), (3, "three example pages")):
        found = swde_accuracy(corpora, examples)
        yield f"F1 on SWDE, from {taught}", found.all_sites, None
        yield f"F1 on SWDE's held-out sites, from {taught}", found.held_out_sites, None


def _taught(names: Sequence[str], corpora: Path) -> _Shares:
    from htmlql.benchmarks.learning_accuracy import on_own_site

    for name in names:
        yield from _right_and_wrong(name, on_own_site(part_of(corpora, f"modern/{name}"), name))


def _redesigned(names: Sequence[str], repair: bool, corpora: Path) -> _Shares:
    from htmlql.benchmarks.learning_accuracy import after_redesign

    for name in names:
        folder = part_of(corpora, f"modern/{name}-redesign")
        yield from _right_and_wrong(name, after_redesign(folder, name, repair))


_fields = partial(_taught, ("recipes", "products"))
_records = partial(_taught, ("courts", "cards"))
_unrepaired = partial(_redesigned, ("recipes", "news"), False)
_repaired = partial(_redesigned, ("recipes", "news", "courts"), True)


def _wrapper_peers(corpora: Path) -> _Shares:
    part_of(corpora, "swde")
    for tool, package in (("absolute XPath", "lxml"), ("autoscraper", "autoscraper")):
        _require(package)
        from htmlql.benchmarks.wrapper_accuracy import swde_accuracy

        yield f"F1 on SWDE by {tool}, from one example page", swde_accuracy(corpora, 1, tool).all_sites, None


def _redesign(corpora: Path) -> _Shares:
    part_of(corpora, "redesign")
    _require("lxml")
    from htmlql.benchmarks.wrapper_accuracy import redesign_accuracy

    found = redesign_accuracy(corpora)
    yield "populations right after the Factbook's redesign", found.right / sum(found), sum(found)
    yield "populations not wrong (right, or left empty)", 1 - found.wrong / sum(found), sum(found)


def _locators(corpora: Path) -> _Shares:
    part_of(corpora, "swde")
    _require("lxml")
    from htmlql.benchmarks.wrapper_accuracy import locator_survival

    found = locator_survival(corpora)["any"]
    yield "resilient locators that survive a change of layout", found.resilient, found.trials
    yield "rigid locators that survive it", found.rigid, found.trials


def accuracy_workloads(corpora: Path) -> list[Scoring]:
    return [
        Scoring(name, "accuracy", about, partial(shares, corpora))
        for name, about, shares in (
            ("table-pairs", "cells of Wikipedia's tables under the right heading", _table_pairs),
            ("visible-words", "words of news, blog and reference pages that are kept", _visible_words),
            ("labelled-values", "values of SWDE's sites that a label reaches", _labelled_values),
            ("statements", "figures of financial statements, by `htmlql tables`", _statements),
            ("near", "cooking times of recipes, by near()", _near),
            ("published", "products, recipes and news, by one schema() query and by extruct", _published),
            ("price", "prices as shops write them", _price),
            ("clicks", "two clicks in one row of each of Wikipedia's tables", _clicks),
            ("parser-agreement", "lexbor against html5lib on every page (minutes)", _parser_agreement),
            ("wrappers", "wrappers learned from one or three pages of SWDE's sites (minutes)", _wrappers),
            ("wrapper-peers", "the same by an absolute XPath and by autoscraper (minutes)", _wrapper_peers),
            ("fields", "wrappers taught one page of today's sites, on their other pages", _fields),
            ("records", "wrappers taught two records of a listing, on the rest", _records),
            ("unrepaired", "wrappers taught before a site's redesign, after it", _unrepaired),
            ("repaired", "the same, once `htmlql repair` has seen the new page", _repaired),
            ("redesign", "a wrapper learned in 2011, on the Factbook of 2016", _redesign),
            ("locators", "locators after seeded changes of layout", _locators),
        )
    ]

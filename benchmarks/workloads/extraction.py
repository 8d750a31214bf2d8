"""Reading many pages: conversion, values by label and by selector, tables, the repository, start-up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from htmlql.benchmarks.checks import Check, rows_are, rows_in_order, without_page
from htmlql.benchmarks.generated.shop import Product, write_shop
from htmlql.benchmarks.generated.tables import write_tables
from htmlql.benchmarks.plan import Ground, Trial, Workload, bytes_in, command, ours, peer, small_trial

_FEW_PRODUCTS, _MANY_PRODUCTS = 6, 1_500
_FEW_TABLES, _MANY_TABLES = 2, 150
TABLE_ROWS = 'out : {{Page => $U, Row => $R}} :- $U : {css("table") => {$R}}.'


class Extraction(NamedTuple):
    """One job, as a query and as parsel's selectors. The shop's markup follows `books`, so these fit both."""

    query: str
    selectors: Mapping[str, str]
    options: Sequence[str] = ()

    def trial(self, folder: Path, pages: int, truth: Iterable[Mapping[str, str]]) -> Trial:
        check = rows_are(({name: row[name] for name in self.selectors} for row in truth), without_page)
        fields = [f"{name}={selector}" for name, selector in self.selectors.items()]
        programs = ours(command(self.query, folder, *self.options), check)
        return Trial(pages, "pages", bytes_in(folder), [*programs, peer("parsel", [folder, *fields], check)])


def _beside(label: str) -> str:
    return f'//th[.="{label}"]/following-sibling::td[1]/text()'


BY_LABEL = Extraction(
    'out : {{Page => $U, code => $C, price => $P}} :- $U : {*{UPC => $C, "Price (incl. tax)" => $P}}.',
    {"code": _beside("UPC"), "price": _beside("Price (incl. tax)")},
)
BY_SELECTOR = Extraction(
    "out : {{Page => $U, name => $N, price => $P}} :- "
    '$U : {css("h1") => $N, css(".product_main > .price_color") => $P}.',
    {"name": "h1::text", "price": ".product_main > .price_color::text"},
    ("--jobs", "1"),
)


def from_repository(ground: Ground, folder: Path, pages: int, truth: Iterable[Mapping[str, str]]) -> Trial:
    """A first run stores the rows, and the second is timed."""
    cache = ("--cache", str(ground.folder / f"repository-of-{folder.name}"))
    trial = BY_LABEL._replace(options=cache).trial(folder, pages, truth)
    return trial._replace(preparation=command(BY_LABEL.query, folder, *cache))


def product_check(products: Iterable[Product], fields: Iterable[str]) -> Check:
    return rows_in_order(({name: getattr(each, name) for name in fields} for each in products), without_page)


def _shop(ground: Ground, size: int) -> tuple[Path, list[Product]]:
    return ground.made(f"shop-{size}", partial(write_shop, count=size, seed=ground.seed))


def _extract(job: Extraction) -> Callable[[Ground], Iterator[Trial]]:
    def trials(ground: Ground) -> Iterator[Trial]:
        folder, products = _shop(ground, ground.scaled(_FEW_PRODUCTS))
        arguments = command(job.query, folder, *job.options)
        yield small_trial(len(products), "pages", folder, arguments, product_check(products, job.selectors))
        folder, products = _shop(ground, ground.scaled(_MANY_PRODUCTS))
        yield job.trial(folder, len(products), map(Product._asdict, products))

    return trials


def _repository(ground: Ground) -> Iterator[Trial]:
    folder, products = _shop(ground, ground.scaled(_MANY_PRODUCTS))
    yield from_repository(ground, folder, len(products), map(Product._asdict, products))


def _convert(ground: Ground) -> Iterator[Trial]:
    # With variables for its labels, the query lets no part of a page be skipped.
    query = "out : {{Page => $U, name => $N, code => $C}} :- $U : {$N => $ => $L => $C}, lower($L) = upc."
    for size in (_FEW_PRODUCTS, _MANY_PRODUCTS // 2):
        folder, products = _shop(ground, ground.scaled(size))
        arguments, check = command(query, folder), product_check(products, ("name", "code"))
        if size == _FEW_PRODUCTS:
            yield small_trial(len(products), "pages", folder, arguments, check)
        else:
            yield Trial(len(products), "pages", bytes_in(folder), ours(arguments, check))


def _tables(ground: Ground) -> Iterator[Trial]:
    for size in (_FEW_TABLES, _MANY_TABLES):
        count = ground.scaled(size)
        folder, rows = ground.made(f"tables-{count}", partial(write_tables, count=count, seed=ground.seed))
        check = rows_are(rows, lambda row: row["Row"])
        if size == _FEW_TABLES:
            yield small_trial(count, "tables", folder, command(TABLE_ROWS, folder), check)
        else:
            yield table_trial(folder, count, check)


def table_trial(folder: Path, tables: int, check: Check) -> Trial:
    programs = [*ours(command(TABLE_ROWS, folder), check), peer("pandas", [folder], check)]
    return Trial(tables, "tables", bytes_in(folder), programs)


def _start_up(ground: Ground) -> Iterator[Trial]:
    folder, products = _shop(ground, 1)
    check = product_check(products, BY_LABEL.selectors)
    yield small_trial(1, "page", folder, command(BY_LABEL.query, folder), check)
    yield BY_LABEL.trial(folder, 1, map(Product._asdict, products))._replace(unit="page")


EXTRACTION = [
    Workload("start-up", "pages", "a label query on one page, from start to exit", _start_up),
    Workload("convert", "pages", "convert product pages whole", _convert),
    Workload("label", "pages", "two values from each product page, by their labels", _extract(BY_LABEL)),
    Workload("selector", "pages", "two values by CSS selectors, in one process", _extract(BY_SELECTOR)),
    Workload("repository", "pages", "a label query whose rows are already stored", _repository),
    Workload("tables", "pages", "the rows of tables with spanning cells", _tables),
]

"""Product pages: a table of labelled values among menus, prose and cards for other products."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from htmlql.benchmarks.generated import prose

_PAGES_IN_A_FOLDER = 1_000
_MENU = "".join(
    f'    <li class="item"><a href="/shelves/{shelf}.html">{prose.name(shelf)}</a></li>\n'
    for shelf in range(20)
)


class Product(NamedTuple):
    name: str
    code: str
    price: str
    tax: str
    stock: str


def shop_pages(count: int, seed: int, *, brief: bool = False) -> Iterator[tuple[Product, str]]:
    """`brief` leaves out all but the product itself."""
    random = Random(seed)
    for number in range(count):
        product = Product(
            f"{prose.name(number)} {prose.words(random, 2)}",
            f"{random.getrandbits(32):08x}{number:08x}",
            _price(random),
            _price(random),
            f"In stock ({random.randint(1, 40)} available)",
        )
        body = _article(product, random) if brief else _surrounded(_article(product, random), random)
        yield product, prose.page(product.name, body)


def write_shop(folder: Path, count: int, seed: int, *, brief: bool = False) -> list[Product]:
    products = []
    for number, (product, html) in enumerate(shop_pages(count, seed, brief=brief)):
        shelf = folder / str(number // _PAGES_IN_A_FOLDER)
        if number % _PAGES_IN_A_FOLDER == 0:
            shelf.mkdir(parents=True)
        (shelf / f"{number}.html").write_bytes(html.encode())
        products.append(product)
    return products


def write_shop_archive(path: Path, count: int, seed: int) -> list[Product]:
    """The brief pages, as a compressed WARC file."""
    from io import BytesIO

    from warcio.warcwriter import WARCWriter

    products = []
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for number, (product, html) in enumerate(shop_pages(count, seed, brief=True)):
            url, body = f"https://shop.example/{number}.html", html.encode()
            writer.write_record(
                writer.create_warc_record(url, "resource", BytesIO(body), len(body), "text/html")
            )
            products.append(product)
    return products


def _price(random: Random) -> str:
    return f"£{random.randint(100, 9999) / 100:.2f}"


def _article(product: Product, random: Random) -> str:
    return f"""<article class="product_page">
  <div class="row"><div class="product_main">
    <h1>{product.name}</h1>
    <p class="price_color">{product.price}</p>
    <p class="availability"><i class="icon-ok"></i> {product.stock}</p>
  </div></div>
  <div class="sub-header"><h2>Description</h2></div>
  {prose.paragraph(random)}
  <div class="sub-header"><h2>Information</h2></div>
  <table class="table">
    <tr><th>UPC</th><td>{product.code}</td></tr>
    <tr><th>Product Type</th><td>Books</td></tr>
    <tr><th>Price (excl. tax)</th><td>{_price(random)}</td></tr>
    <tr><th>Price (incl. tax)</th><td>{product.price}</td></tr>
    <tr><th>Tax</th><td>{product.tax}</td></tr>
    <tr><th>Availability</th><td>{product.stock}</td></tr>
  </table>
</article>"""


def _surrounded(article: str, random: Random) -> str:
    cards = "".join(_card(random) for _ in range(6))
    reviews = "".join(prose.paragraph(random) for _ in range(4))
    return f"""<header class="header"><div class="row"><a href="/index.html">The Shop</a></div></header>
<nav><ul class="menu">
{_MENU}</ul></nav>
<div class="page"><div class="content">
{article}
<section><h2>Reviews</h2>{reviews}</section>
<section><h2>Recently viewed</h2><ul class="row">{cards}</ul></section>
</div></div>
<footer><a href="/terms.html">Terms</a> | <a href="/privacy.html">Privacy</a></footer>"""


def _card(random: Random) -> str:
    number = random.randrange(1_000)
    return f"""
  <li class="column"><article class="product_pod">
    <div class="image"><a href="/{number}.html"><img src="/covers/{number}.jpg" alt="Cover"></a></div>
    <p class="stars"><i class="icon-star"></i><i class="icon-star"></i><i class="icon-star"></i></p>
    <h3><a href="/{number}.html">{prose.name(number)}</a></h3>
    <div class="product_price"><p class="price_color">{_price(random)}</p></div>
  </article></li>"""

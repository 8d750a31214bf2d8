"""Small sites for the tests of learning."""

import htmlql

BOOKS = [
    ("Emma", "Jane Austen", "$7.50", ["novel", "romance"], "1815"),
    ("Ulysses", "James Joyce", "$12.00", ["novel", "modernist", "irish"], "1922"),
    ("Walden", "Henry Thoreau", None, ["essay", "nature"], "1854"),
    ("Dracula", "Bram Stoker", "$1,006.25", ["gothic"], "1897"),
    ("Beloved", "Toni Morrison", "$9.99", ["historical", "novel"], "1987"),
]


def book_page(title, author, price, tags, year):
    price_row = f"<tr><th>Price</th><td>{price}</td></tr>" if price else ""
    links = " | ".join(f'<a href="/tag/{tag}">{tag}</a>' for tag in tags)
    return f"""<title>{title} - The Shop</title>
    <ul class="menu"><li><a href="/">Home</a><li><a href="/a">Jane Austen</a><li><a href="/b">Offers</a></ul>
    <div id="book"><h1>{title}</h1><img class="cover" src="covers/{title}.png" alt="">
    <p class="byline">by <span class="author">{author}</span></p>
    <table>{price_row}<tr><th>Postage</th><td>$2.00</td></tr>
    <tr><th>Published</th><td>London, {year} (first edition)</td></tr></table>
    <p><b>Tags:</b> {links}</p><p><b>Stock:</b> plenty</p></div>"""


def write_pages(folder, pages):
    folder.mkdir(exist_ok=True)
    for name, html in pages.items():
        (folder / f"{name}.html").write_text(html, encoding="utf-8")
    return folder


def write_shop(folder):
    return write_pages(folder, {book[0]: book_page(*book) for book in BOOKS})


def run(wrapper, *sources, **options):
    """The wrapper's records, without their addresses."""
    records = htmlql.query(wrapper.text, *sources, **options).to_python()
    return [{name: value for name, value in record.items() if name != "Url"} for record in records]


def by_page(wrapper, folder, field):
    records = htmlql.query(wrapper.text, folder).to_python()
    return {record["Url"].rpartition("/")[2].removesuffix(".html"): record[field] for record in records}

"""A directory of made-up businesses on the loopback address: `python server.py [PORT]`.

It is searched by trade, or browsed by town. A list shows two businesses a page, each linked to its address.
"""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

BUSINESSES = [
    ("Imaginary Loaves", "Bakery", "Exampleton", "1 Placeholder Lane", "555-0101"),
    ("Make-Believe Bicycles", "Repairs", "Exampleton", "22 Sample Street", "555-0102"),
    ("Pretend Pastries", "Bakery", "Nowhere Bay", "3 Dummy Quay", None),
    ("Fictional Flowers", "Florist", "Exampleton", "40 Sample Street", "555-0104"),
    ("Hypothetical Buns", "Bakery", "Exampleton", "5 Mock Mews", "555-0105"),
    ("Notional Clocks", "Repairs", "Nowhere Bay", "61 Dummy Quay", None),
]


def home():
    trades = "".join(f"<option>{trade}" for trade in sorted({each[1] for each in BUSINESSES}))
    towns = "".join(
        f'<li><a href="/list?{urlencode({"town": town})}">{town}</a>'
        for town in sorted({each[2] for each in BUSINESSES})
    )
    return f"""<form action="/list"><label>Trade <select name="trade">{trades}</select></label>
        <button>Find</button></form><h2>Towns</h2><ul>{towns}</ul>"""


def listing(asked):
    found = [
        f'<tr><td><a href="/business?id={number}">{name}</a><td>{trade}<td>{town}'
        for number, (name, trade, town, *_) in enumerate(BUSINESSES)
        if asked.get("trade") == trade or asked.get("town") == town
    ]
    start = int(asked["from"]) if asked.get("from", "").isdecimal() else 0
    more = f'<p><a href="/list?{urlencode(asked | {"from": start + 2})}">Next</a>' * (start + 2 < len(found))
    return f"<table><tr><th>Name<th>Trade<th>Town{''.join(found[start : start + 2])}</table>{more}"


def business(asked):
    for number, (name, _, _, street, phone) in enumerate(BUSINESSES):
        if asked.get("id") == str(number):
            return f"<h1>{name}</h1><dl><dt>Address<dd>{street}{f'<dt>Phone<dd>{phone}' * bool(phone)}</dl>"
    return None


class Directory(BaseHTTPRequestHandler):
    def do_GET(self):  # noqa: N802
        url = urlsplit(self.path)
        view = {"/": lambda asked: home(), "/list": listing, "/business": business}.get(url.path)
        page = view and view(dict(parse_qsl(url.query)))
        self.send_response(200 if page else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write((page or "Not found").encode())


def make_server(port=0):
    return ThreadingHTTPServer(("127.0.0.1", port), Directory)


if __name__ == "__main__":
    server = make_server(int(sys.argv[1]) if sys.argv[1:] else 8702)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()

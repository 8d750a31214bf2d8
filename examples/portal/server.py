"""Three made-up parts vendors on the loopback address: `python server.py [PORT]`.

Acme looks one part up by GET. Bolt searches by POST, and lists near matches with a link each.
Teile has no search: its German catalogue runs over several pages.
"""

import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

NAMES = {"29021": "Hex bolt M8", "29031": "Wing nut M6", "29044": "Spring washer", "290210": "Hex bolt M10"}
ACME = {"29021": ("16.08", 38), "29031": ("4.50", 0), "29044": ("0.35", 1200)}
BOLT = {"29021": ("15.40", 12), "290210": ("21.00", 7), "29044": ("0.42", 5000)}
TEILE = {
    "29044": ("0,30", "800"),
    "290210": ("18,90", "40"),
    "29031": ("3,80", "2.500"),
    "29021": ("14,50", "0"),
}
WEIGHTS = {"29021": "12 g", "29031": "5 g", "29044": "1 g"}


def acme(path, asked):
    part = asked.get("q", "")
    if path == "":
        return '<form action="find"><label>Part number <input name="q"></label><button>Go</button></form>'
    if path == "find" and part in ACME:
        price, stock = ACME[part]
        return f"""<h1>{NAMES[part]}</h1>
            <table><tr><th>Unit price<td>${price}<tr><th>Available<td>{stock:,}</table>
            <p><a href="sheet?q={part}">Data sheet</a>"""
    if path == "find":
        return f"<p>No such part: {escape(part)}"
    return f"<p><b>Weight:</b> {WEIGHTS[part]}" if path == "sheet" and part in ACME else None


def bolt(path, asked):
    if path == "":
        return """<form action="search" method="post">
            <label>Keyword <input name="k"></label>
            <label>Look in
              <select name="in"><option value="d">Descriptions<option value="s">SKUs</select></label>
            <button name="do" value="lucky">Surprise me</button>
            <button name="do" value="list">Search</button>
            </form>"""
    if path == "search":
        is_search = (asked.get("in"), asked.get("do")) == ("s", "list")
        cards = [
            f'<li class="hit"><span class="sku">{part}</span> <a href="item?sku={part}">{NAMES[part]}</a>'
            f' <span class="price">USD {price}</span>'
            for part, (price, _) in BOLT.items()
            if is_search and asked.get("k", "") in part
        ]
        return f"<ul>{''.join(cards)}</ul>" if cards else "<p>Nothing found."
    if path == "item" and (part := asked.get("sku")) in BOLT:
        return f"<h1>{NAMES[part]}</h1><dl><dt>In stock<dd>{BOLT[part][1]} pieces</dl>"
    return None


def teile(path, asked):
    if path == "":
        return '<h1>Teile</h1><p><a href="katalog">Katalog</a>'
    if path != "katalog":
        return None
    start = 2 if asked.get("seite") == "2" else 0
    rows = [f"<tr><td>T-{part}<td>{price} €<td>{stock}" for part, (price, stock) in TEILE.items()]
    more = "" if start else '<p><a href="katalog?seite=2">Weiter</a>'
    return f"<table><tr><th>Artikel<th>Preis<th>Bestand{''.join(rows[start : start + 2])}</table>{more}"


class Vendors(BaseHTTPRequestHandler):
    def do_GET(self):  # noqa: N802
        url = urlsplit(self.path)
        posted = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        vendor, _, path = url.path[1:].partition("/")
        site = {"acme": acme, "bolt": bolt, "teile": teile}.get(vendor)
        page = site and site(path, dict(parse_qsl(posted or url.query)))
        self.send_response(200 if page else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write((page or "Not found").encode())

    do_POST = do_GET  # noqa: N815


def make_server(port=0):
    return ThreadingHTTPServer(("127.0.0.1", port), Vendors)


if __name__ == "__main__":
    server = make_server(int(sys.argv[1]) if sys.argv[1:] else 8701)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()

"""The Elmby Tool Library, a made-up site for the web cookbook: python examples/web/server.py [PORT]."""

import json
import secrets
import sys
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOOLS = {
    "drill": ("Cordless drill", "4.00", {"Harbour": 2, "Hill Road": 1}),
    "ladder": ("Step ladder", "2.50", {"Harbour": 0, "Hill Road": 3}),
    "sander": ("Orbital sander", "3.50", {"Harbour": 1, "Hill Road": 0}),
    "saw": ("Circular saw", "5.00", {"Harbour": 1, "Hill Road": 1}),
    "washer": ("Pressure washer", "8.00", {"Harbour": 0, "Hill Road": 2}),
}
PER_PAGE = 2
MEMBERS = {"ann@example.org": "open-sesame"}
LOANS = [("Step ladder", "2031-03-04"), ("Circular saw", "2031-03-11")]

PAGES = {
    "/": """<title>Elmby Tool Library</title><ul><li><a href="/tools">Tools</a><li><a href="/stock">Stock</a>
        <li><a href="/about">About us</a><li><a href="/login">Sign in</a></ul>""",
    "/about": """<title>About us</title><p>Read our <a href="/rules">lending rules</a>.
        <p>We share a building with the <a href="https://example.org/">repair café</a>.""",
    "/fair": """<title>Spring fair</title><p>It was a fine day. <a href="/">Home</a>""",
    "/stock": """<title>Stock</title><form method="post"><label>Tool <input name="q"></label>
        <label>Branch <select name="b"><option value="1">Harbour<option value="2">Hill Road</select></label>
        <button>Check</button></form>""",
    "/login": """<title>Sign in</title><form method="post"><input type="hidden" name="token" value="TOKEN">
        <label>Email <input name="u"></label> <label>Password <input type="password" name="p"></label>
        <button>Sign in</button></form>""",
}
MANUALS = """<title>Manuals</title><ul><li><a href="/manuals/drill.pdf">Cordless drill</a>
    <li><a href="/manuals/saw.pdf">Circular saw</a></ul><p><a href="/">Home</a>"""
tokens: set[str] = set()
sessions: set[str] = set()


def catalogue(page: int) -> str:
    cards = "".join(
        f'<li><a href="/tools/{key}">{name}</a>'
        for key, (name, _, _) in list(TOOLS.items())[(page - 1) * PER_PAGE : page * PER_PAGE]
    )
    onward = f'<a href="/tools?page={page + 1}">Next</a>' if page * PER_PAGE < len(TOOLS) else ""
    return f"<title>Tools</title><h1>Catalogue</h1><ul>{cards}</ul><p>{onward}"


def stock(words: str, branch: str) -> str:
    rows = "".join(
        f"<tr><td>{name}<td>{shelves['Harbour' if branch == '1' else 'Hill Road']}"
        for name, _, shelves in TOOLS.values()
        if words.lower() in name.lower()
    )
    return f"<title>Stock of {escape(words)}</title><table><tr><th>Name<th>On the shelf{rows}</table>"


def search(asked: dict[str, int]) -> str:
    start = asked.get("after", 0)
    tools = [{"name": name, "price": price} for name, price, _ in TOOLS.values()][start : start + PER_PAGE]
    return json.dumps({"tools": tools, "next": start + PER_PAGE if start + PER_PAGE < len(TOOLS) else None})


def grid(page: int) -> str:
    """As ASP.NET makes it: the page's number is in a hidden field, and "Next" is a script."""
    tools = list(TOOLS.values())[(page - 1) * PER_PAGE : page * PER_PAGE]
    rows = "".join(f"<tr><td>{name}<td>{price}" for name, price, _ in tools)
    onward = """<a href="javascript:__doPostBack('next','')">Next</a>""" * (page * PER_PAGE < len(TOOLS))
    return f"""<title>Prices</title><form method="post" action="/prices.aspx">
        <input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__VIEWSTATE" value="{page}">
        <input type="submit" name="reset" value="Start again">
        <table><tr><th>Tool<th>Price{rows}</table><p>{onward}</form>"""


class Library(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        page = dict(parse_qsl(url.query)).get("page", "1")
        session = SimpleCookie(self.headers["Cookie"]).get("session")
        if url.path == "/tools" and page.isdecimal():
            self.reply(catalogue(int(page)))
        elif tool := TOOLS.get(url.path.removeprefix("/tools/")):
            self.reply(f"<title>{tool[0]}</title><p><b>Price per day:</b> £{tool[1]}")
        elif url.path == "/prices.aspx":
            self.reply(grid(1))
        elif url.path == "/manuals":
            self.reply(MANUALS)
        elif url.path.startswith("/manuals/"):
            self.reply(f"%PDF-1.4 {url.path}", content_type="application/pdf")
        elif url.path == "/sitemap.xml":
            paths = [*PAGES, "/tools", *(f"/tools/{key}" for key in TOOLS)]
            urls = "".join(f"<url><loc>http://{self.headers['Host']}{path}</loc></url>" for path in paths)
            self.reply(f"<urlset>{urls}</urlset>", content_type="application/xml")
        elif url.path == "/loans" and session and session.value in sessions:
            rows = "".join(f"<tr><td>{name}<td>{due}" for name, due in LOANS)
            self.reply(f"<title>Your loans</title><table><tr><th>Tool<th>Due{rows}</table>")
        elif url.path == "/loans":
            self.reply("", 303, location="/login")
        elif url.path in PAGES:
            tokens.add(token := secrets.token_hex(8))
            self.reply(PAGES[url.path].replace("TOKEN", token))
        else:
            self.reply("<title>Not found</title>", 404)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        sent = dict(parse_qsl(body))
        if self.path == "/api/tools":
            self.reply(search(json.loads(body)), content_type="application/json")
        elif self.path == "/prices.aspx":
            moves_on = sent.get("__EVENTTARGET") == "next" and "reset" not in sent
            self.reply(grid(int(sent["__VIEWSTATE"]) + 1 if moves_on else 1))
        elif self.path == "/stock":
            self.reply(stock(sent.get("q", ""), sent.get("b", "1")))
        elif sent.get("token") in tokens and (sent.get("u"), sent.get("p")) in MEMBERS.items():
            sessions.add(session := secrets.token_hex(16))
            self.reply("", 303, location="/loans", set_cookie=f"session={session}; HttpOnly")
        else:
            self.reply("<title>Sign in</title><p>Wrong email or password.", 401)

    def reply(self, text: str, status: int = 200, **headers: str) -> None:
        body = text.encode()
        self.send_response(status)
        usual = {"content_type": "text/html; charset=utf-8", "content_length": str(len(body))}
        for name, value in (usual | headers).items():
            self.send_header(name.replace("_", "-").title(), value)
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), Library) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()

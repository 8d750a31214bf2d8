import shutil

import pytest
from web_server import bodies, follow, new_web, redirect, reply

import htmlql

pytest.importorskip("playwright")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")

APP = """fetch('/data', {method: 'POST', body: 'q'}).then(reply => reply.json())
    .then(data => setTimeout(() => document.body.append(data.price), 900))"""
SHOW = """<body><script>
    const show = text => document.body.appendChild(document.createElement('output')).append(text)</script>"""
SHOWN = 'out : {$T} :- $U : {css("output") => $T}.'
LATIN_PAGE = """<link rel=prefetch href=/later><script type=module src=/latest.js></script>
<script src=/latin.js></script><script>
show(location.hash);
fetch('API/count', {headers: {'Content-Type': 'application/json'}})
    .then(reply => show(reply.headers.get('X-Total-Count')));
fetch('', {headers: {Accept: 'application/json'}}).then(reply => reply.text()).then(show);
fetch('/track?n=1', {method: 'POST'}).then(reply => show(reply.status));
new Worker('/work.js').onmessage = event => show(event.data);
const timer = setInterval(() => { show('ticked'); clearInterval(timer) }, 1500);
</script>"""


def test_pages_built_by_scripts(serve):
    other = serve({"*": "other"})
    strays = f"""<script src={other.url}/x.js></script><img src=/logo.png>
        <script>new WebSocket('{other.url.replace("http", "ws")}/')</script>"""
    site = serve(
        {
            "/app": reply(f"<body>Café <script src=/app.js></script>{strays}", set_cookie="id=1"),
            "/app.js": reply(APP, content_type="text/javascript"),
            "/data": reply('{"price": "6 €"}', content_type="application/json"),
            "/moved": "<script>location = '/new'</script>",
            "/new": "<p>Arrived",
            "/strict": """<meta http-equiv=Content-Security-Policy content="script-src 'unsafe-inline'">
                <body><script>document.write('al' + 'lowed')</script>""",
            "/broken": "<script>fetch('/down')</script>",
            "/down": 503,
        }
    )
    paths = ["/app", "/moved", "/broken", "/data", "/strict"]
    (app, moved, broken, data, strict), summary = follow(site, *paths, render=True)
    assert "allowed" in strict
    assert "Café" in app and "6 €</body>" in app and "Arrived" in moved and data == '{"price": "6 €"}'
    assert broken is None and "/down: HTTP 503" in summary.problems[0]
    (post,) = [request for request in site.seen if request.method == "POST"]
    assert (post.body, post.headers["Cookie"]) == (b"q", "id=1")
    assert other.seen == [] and "/logo.png" not in site.paths
    assert summary.warnings == [
        f"a script or its data was not loaded: out of scope: add --allow {other.url[7:]}"
    ]


def test_a_script_that_never_ends_fails_its_page(serve):
    site = serve({"/spin": "<script>for (;;);</script>"})
    found, summary = follow(site, "/spin", render=True, timeout=1)
    assert found == [None] and summary.failed == 1


def test_a_local_page_reads_only_inside_the_scope(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/a.html").write_text("<body><script src=in.js></script><script src=../out.js></script>")
    (tmp_path / "site/in.js").write_text("document.write('in' + 'side')")
    (tmp_path / "out.js").write_text("document.write('out' + 'side')")
    with new_web(render=True).visit([tmp_path / "site"], [], ".") as visit:
        (page,) = bodies(visit, visit.sources).values()
    assert "inside" in page and "outside" not in page


def script(text, **headers):
    return reply(text, content_type="text/javascript", **headers)


def test_what_scripts_learn_from_their_replies_is_as_in_a_browser(serve, tmp_path):
    def page(handler):
        is_data = handler.headers["Accept"] == "application/json"
        body = "data" if is_data else SHOW + LATIN_PAGE.replace("API", api.url)
        handler.reply(body, content_type="text/html; charset=windows-1252")

    api = serve({"/count": reply("[]", x_total_count="57", content_type="application/json")})
    site = serve(
        {
            "/": page,
            "/latest.js": redirect("/v2/main.js"),
            "/v2/main.js": script("import {word} from './word.js'; show(word)"),
            "/v2/word.js": script("export const word = 'imported'"),
            "/latin.js": script("show('café €')".encode("cp1252")),
            "/work.js": script("postMessage('worked')"),
            "/track": 400,
        }
    )
    options = {"render": True, "allow": [api.url], "cache": tmp_path}
    result = htmlql.query(SHOWN, f"{site.url}/#sale", **options)
    shown = {"imported", "café €", "#sale", "57", "data", "400", "worked", "ticked"}
    assert set(result.to_python()) == shown
    assert result.summary.warnings == [
        f"a script or its data was not loaded: {site.url}/track: HTTP 400 Bad Request"
    ]
    assert site.paths.count("/v2/main.js") == 1 and "/later" not in site.paths
    stored = htmlql.query(SHOWN, f"{site.url}/#sale", offline=True, deny="/track", **options)
    assert set(stored.to_python()) == shown - {"400"}


def test_a_link_to_a_route_is_a_page_of_its_own(serve):
    links = "<p><a href=#/tea>Tea</a><p><a href=#top>Top</a>"
    site = serve({"/": SHOW + links + "<script>show(location.hash || 'home')</script>"})
    onward = 'out : {$T} :- $U : {*<$V>}, $V : {css("output") => $T}.'
    assert htmlql.query(onward, site.url, render=True, cache=False).to_python() == ["#/tea", "home"]
    assert site.paths == ["/"]

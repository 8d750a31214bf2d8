import shutil

import pytest
from web_server import bodies, follow, new_web, reply

pytest.importorskip("playwright")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")

APP = """fetch('/data', {method: 'POST', body: 'q'}).then(reply => reply.json())
    .then(data => setTimeout(() => document.body.append(data.price), 900))"""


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

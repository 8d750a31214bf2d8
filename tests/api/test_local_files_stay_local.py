import functools
import http.server
import threading

import pytest

import htmlql


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path):
    (tmp_path / "www").mkdir()
    handler = functools.partial(Quiet, directory=tmp_path / "www")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.parametrize(
    ("html", "condition"),
    [
        ('<a href="SECRET">x</a>', "$U : {*<$P>}"),
        ("<b>See:</b> secret.html", "$U : {*See => $P}"),
        ("<b>See:</b> secret", '$U : {*See => $N}, $P = concat($N, ".html")'),
        ('<meta http-equiv="refresh" content="0; url=SECRET">', "$U : {}, $P = $U"),
    ],
    ids=["link", "text", "computed", "refresh"],
)
def test_a_page_from_the_network_never_leads_to_a_file_even_one_in_scope(
    site, tmp_path, monkeypatch, html, condition
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.html").write_text("<title>Secret</title>")
    (tmp_path / "linked.html").write_text("<title>Linked</title>")
    (tmp_path / "mine.html").write_text("<a href='linked.html'>x</a>")
    (tmp_path / "www/index.html").write_text(html.replace("SECRET", (tmp_path / "secret.html").as_uri()))
    text = f"""
        out : {{$T}} :- {condition}, $P : {{Title => $T}}.
        out : {{$T}} :- "mine.html" : {{<>.Title => $T}}."""
    assert htmlql.query(text, site, cache=False, partial=True).to_python() == ["Linked"]

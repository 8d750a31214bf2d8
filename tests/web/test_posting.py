import json

import pytest
from web_server import bodies, new_web, redirect, reply

from htmlql.facts.errors import UsageError
from htmlql.facts.model.notation import parse

GRID = """<form method=post action=/grid><input type=hidden name=target>
<input type=hidden name=state value=STATE><input type=submit name=reset value="New search"></form>"""


def echo(handler):
    handler.reply(handler.body)


def post(site, *data, encoding=None, path="/api", sources=(), **settings):
    """The replies' bodies, and the summary."""
    web = new_web(**settings)
    with web.visit(sources, [site.url], ".") as visit:
        url = path if "://" in path else site.url + path
        addresses = visit.post([(url, parse(each), encoding) for each in data])
        found = bodies(visit, list(filter(None, addresses)))
    web.close()
    return [found.get(address) for address in addresses], visit.summary


@pytest.mark.parametrize(
    ("data", "sent"),
    [
        ("{}", "{}"),
        ('{q => "té", page => 2, zip => "007"}', r'{"q": "t\u00e9", "page": 2, "zip": "007"}'),
        ("{ids => {3}, none => {}, after => null}", '{"ids": [3], "none": [], "after": null}'),
        ("{in => {new => true, most => 0.10000000000000000001}}", None),
        ("{{a => 1}, {a => 2}}", '[{"a": 1}, {"a": 2}]'),
        (r'"{\"q\": \"true\"}"', '{"q": "true"}'),
    ],
)
def test_an_object_is_sent_as_json(serve, data, sent):
    site = serve({"/api": echo})
    data = data.replace("{in ", '{"in" ')
    assert post(site, data)[0] == [sent or '{"in": {"new": true, "most": 0.10000000000000000001}}']
    headers = site.seen[-1].headers
    assert headers["Content-Type"] == "application/json" and headers["Accept"].startswith("application/json")


def test_an_object_is_sent_as_a_form(serve):
    site = serve({"/api": echo})
    data = '{q => "a é", tag => {x, y}, sort => {{by => name}}}'
    assert post(site, data, encoding="form")[0] == ["q=a+%C3%A9&tag=x&tag=y&sort%5B0%5D%5Bby%5D=name"]
    assert site.seen[-1].headers["Content-Type"] == "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ("{a => 1}", {"encoding": "xml"}, '"json" or "form"'),
        ("{a, b}", {"encoding": "form"}, "name => value"),
        ("tea", {}, "a text that is JSON"),
        ("{}", {"path": "file:///a.html"}, "only an http"),
    ],
)
def test_a_mistake_sends_nothing(serve, data, options, words):
    site = serve({})
    with pytest.raises(UsageError, match=words):
        post(site, data, **options)
    assert site.seen == []


def test_a_post_is_sent_once_and_never_retried_or_stored(serve, tmp_path):
    site = serve({"/api": reply("ok", cache_control="max-age=3600"), "/down": 503})
    assert post(site, "{a => 1}", "{a => 1}", "{a => 2}", cache=tmp_path)[0] == ["ok"] * 3
    assert post(site, "{}", path="/down", retries=3)[1].failed == 1
    assert "--offline" in post(site, "{a => 1}", cache=tmp_path, offline=True)[1].problems[0]
    assert site.paths == ["/api", "/api", "/down"]


def test_a_post_keeps_to_the_scope(serve):
    other = serve({"*": "other"})
    site = serve({"/away": redirect(other.url, 307)})
    for path in (f"{other.url}/api", "/away"):
        assert "--allow" in post(site, "{a => 1}", path=path)[1].problems[0]
    assert other.seen == []


def test_posts_replay_and_their_secrets_stay_out(serve, tmp_path):
    site = serve({"/api": echo})
    data = [f'{{pageToken => "cursor-{n}-value", login => {{apiKey => "KEY"}}}}' for n in (1, 2)]
    post(site, *(each.replace("KEY", "hunter2-key") for each in data), record=tmp_path / "a.warc")
    assert b"hunter2" not in (tmp_path / "a.warc").read_bytes()
    site.seen.clear()
    found, _ = post(site, *reversed(data), sources=[tmp_path / "a.warc"])
    assert [json.loads(body)["pageToken"] for body in found] == ["cursor-2-value", "cursor-1-value"]
    assert site.seen == []


def test_postbacks_press_no_button_and_each_replays_as_itself(serve, tmp_path):
    def grid(handler):
        handler.reply(f"{handler.body.decode()} " + GRID.replace("STATE", str(len(site.paths))))

    def paged(targets, *sources, **settings):
        with new_web(**settings).visit(sources, [site.url], ".") as visit:
            page, sent = f"{site.url}/", []
            for target in targets:
                (page,) = visit.submit([(page, parse(f"{{target => {target}}}"), "")])
                sent.append(bodies(visit, [page])[page].split()[0])
        return sent

    site = serve({"/": GRID.replace("STATE", "1"), "/grid": grid})
    live = paged(["next", "next", "last"], record=tmp_path / "a.warc")
    assert live == ["target=next&state=1", "target=next&state=2", "target=last&state=3"]
    site.seen.clear()
    assert paged(["next", "next", "last"], tmp_path / "a.warc") == live and site.seen == []


@pytest.mark.parametrize(("errors", "fails"), [('[{"message": "rate limited"}]', True), ("[]", False)])
def test_an_error_of_graphql_fails_the_reply(serve, errors, fails):
    site = serve({"/api": lambda handler: handler.reply(f'{{"errors": {errors}, "data": null}}'.encode())})
    _, summary = post(site, '{query => "{tools}"}')
    assert ["rate limited" in reason for reason in summary.failures.values()] == [True] * fails
    assert [seen.path for seen in site.seen].count("/api") == 1

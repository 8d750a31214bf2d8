import pytest
from web_server import bodies, follow, new_web, redirect, reply, reset

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.notation import parse
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.read import read
from htmlql.web.forms.model import forms_of

ORDER = """<form action=/echo method=post>
<label>Your name: <input name=who></label> <input name=mail placeholder="E-mail">
<label>Size <select name=size><option value=s>Small<option value=l>Large<option disabled>Huge</select></label>
<fieldset><legend>Extras</legend><label><input type=checkbox name=x value=1 checked> Lid</label>
<label><input type=checkbox name=x value=2> Spoon</label></fieldset>
<fieldset><legend>Gift</legend><label><input type=radio name=g value=y> Yes</label>
<label><input type=radio name=g value=n> No</label></fieldset>
<input type=hidden name=news value=0><label><input type=checkbox name=news value=1> Newsletter</label>
<label>Day <input type=date name=day></label><input name=old disabled>
<button name=do value=buy>Buy now</button><button name=do value=keep>Keep</button></form>"""
UNTOUCHED = "who=&mail=&size=s&x=1&news=0&day=&do=buy"
LOGIN = """<form action=/session method=post><input type=hidden name=token value=t0ken>
<input name=user><input type=password name=password><button>Sign in</button></form>"""


def echo(handler):
    handler.reply(handler.body or handler.path)


def submit(site, *requests, web=None, **settings):
    """The replies' bodies, and the summary."""
    with (web or new_web(**settings)).visit([], [site.url], ".") as visit:
        addresses = visit.submit([(f"{site.url}/", parse(fields), button) for fields, button in requests])
        assert all(visit.address(address) == address for address in addresses if address)
        found = bodies(visit, list(dict.fromkeys(filter(None, addresses))))
    return [found.get(address) for address in addresses], visit.summary


@pytest.mark.parametrize(
    ("fields", "button", "before", "after"),
    [
        ("{}", None, "", ""),
        ("{}", "keep", "do=buy", "do=keep"),
        ('{your NAME => "Zoë K"}', "Buy now", "who=", "who=Zo%C3%AB+K"),
        ("{E-mail => 12.50}", None, "mail=", "mail=12.50"),
        ("{Size => large}", None, "size=s", "size=l"),
        ("{size => l}", None, "size=s", "size=l"),
        ("{Extras => {Spoon, Lid}}", None, "x=1", "x=1&x=2"),
        ("{Extras => {}}", None, "x=1&", ""),
        ("{Spoon => yes}", None, "x=1", "x=1&x=2"),
        ("{Spoon => yes, Lid => no}", None, "x=1", "x=2"),
        ("{Gift => No}", None, "news", "g=n&news"),
        ("{Newsletter => yes}", None, "news=0", "news=0&news=1"),
        ("{news => 1}", None, "news=0", "news=0&news=1"),
    ],
)
def test_fields_by_label_or_name(serve, fields, button, before, after):
    site = serve({"/": ORDER, "/echo": echo})
    assert submit(site, (fields, button))[0] == [UNTOUCHED.replace(before, after)]


@pytest.mark.parametrize(
    ("fields", "button", "words"),
    [
        ("{Sise => l}", None, r"did you mean 'size'.*'Your name' \('who'\)"),
        ("{Size => Huge}", None, r"There are: 'Small' \('s'\), 'Large' \('l'\)$"),
        ("{Size => {Small, Large}}", None, "one option"),
        ("{who => {a, b}}", None, "takes 1 value"),
        ('{Day => "31/12/2024"}', None, "such as 2024-12-31"),
        ("{old => 1}", None, "disabled"),
        ("{}", "Pay", "'Buy now'"),
        ("{who}", None, "name => value"),
    ],
)
def test_a_mistake_lists_what_there_is_and_sends_nothing(serve, fields, button, words):
    site = serve({"/": ORDER})
    with pytest.raises(UsageError, match=f"(?i){words}"):
        submit(site, (fields, button))
    assert site.paths == ["/"]


def test_one_bad_row_leaves_the_others_answered(serve):
    found, summary = submit(serve({"/": ORDER, "/echo": echo}), ("{Size => Tiny}", None), ("{}", None))
    assert found == [None, UNTOUCHED] and "'Tiny' is no option" in summary.problems[0]


def test_forms_with_the_same_fields_need_their_button(serve):
    site = serve(
        {"/": LOGIN + LOGIN.replace("session", "echo").replace("Sign in", "Join"), "/echo": "joined"}
    )
    with pytest.raises(UsageError, match="name the button: 'Sign in', 'Join'"):
        submit(site, ("{user => a}", None))
    assert submit(site, ("{user => a}", "Join"))[0] == ["joined"]


def test_a_post_is_sent_once_and_each_has_its_own_reply(serve):
    site = serve({"/": LOGIN, "/session": redirect("/result", 303), "/result": ["first", "second"]})
    one, same, other = (
        "{user => a, password => x}",
        "{password => x, user => a}",
        "{user => a, password => y}",
    )
    with new_web().visit([], [site.url], ".") as visit:
        asked = [(f"{site.url}/", parse(fields), None) for fields in (one, same, other)]
        addresses = visit.submit(asked)
        assert visit.submit(asked) == addresses
        found = bodies(visit, addresses)
    assert [found[address] for address in addresses] == ["first", "first", "second"]
    assert [request.method for request in site.seen].count("POST") == 2


@pytest.mark.parametrize("fault", [503, reset])
def test_a_post_is_never_retried(serve, fault):
    site = serve({"/": LOGIN, "/session": [fault, "ok"]})
    found, summary = submit(site, ("{}", None), retries=3)
    assert found == [None] and summary.failed == 1 and site.paths == ["/", "/session"]


def test_a_307_keeps_the_post_but_not_out_of_scope(serve):
    other = serve({"*": echo})
    site = serve({"/": LOGIN, "/session": [redirect("/echo", 307), redirect(other.url, 307)], "/echo": echo})
    found, summary = submit(site, ("{user => a}", None), ("{user => b}", None))
    assert found == ["token=t0ken&user=a&password=", None]
    assert other.seen == [] and "out of scope" in summary.problems[0]


@pytest.mark.parametrize("method", ["get", "post"])
def test_actions_obey_scope_and_robots(serve, method, tmp_path):
    other = serve({"*": "other"})
    site = serve({"/": f"<form method={method} action={other.url}></form>"})
    assert "out of scope" in submit(site, ("{}", None))[1].problems[0] and other.seen == []
    site = serve(
        {"/": f"<form method={method} action=/find>", "/robots.txt": "User-agent: *\nDisallow: /find"}
    )
    assert "--ignore-robots" in submit(site, ("{}", None))[1].problems[0]
    site = serve({"/": f"<form method={method} action={tmp_path.as_uri()}/a.html>"})
    with pytest.raises(UsageError, match="local file"):
        submit(site, ("{}", None), allow=[tmp_path])


def test_a_search_that_finds_nothing_may_say_404(serve):
    found, summary = submit(serve({"/": "<form action=/find><input name=q>"}), ("{q => a}", None))
    assert found == [None] and summary.problems == []


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_login_carries_into_later_runs_and_its_address_tells_nothing(serve, method):
    site = serve({"/": LOGIN.replace("post", method), "/robots.txt": "User-agent: *\nDisallow: /session"})
    site.routes["/session"] = reply("Welcome", set_cookie="id=7")
    site.routes["/mine"] = lambda handler: handler.reply(handler.headers["Cookie"])
    web = new_web()
    address = web.submit(site.url, {"user": "ann", "password": "hunter2"})
    assert address == new_web().submit(site.url, {"user": "ann", "password": "other"})
    assert "hunter2" not in address and "t0ken" not in address
    with web.visit([address, f"{site.url}/mine"], [], ".") as visit:
        assert bodies(visit, visit.sources) == {address: "Welcome", f"{site.url}/mine": "id=7"}
    assert "another session" in follow(site, address)[1].problems[0]


def test_a_refused_login_raises(serve):
    with pytest.raises(SourceError, match="HTTP 401"):
        new_web().submit(serve({"/": LOGIN, "/session": 401}).url, {"user": "ann"})


def test_a_form_in_several_steps(serve):
    step = "<meta http-equiv=refresh content='0;url=/start'>"
    site = serve({"/": step, "/start": LOGIN, "/session": ["<form method=post><input name=code>", echo]})
    web = new_web()
    web.submit(web.submit(site.url, {"user": "ann"}), {"code": 123})
    assert site.seen[-1][:2] == ("POST", "/session") and site.seen[-1].body == b"code=123"
    assert site.seen[-1].headers["Referer"] == f"{site.url}/session"


def test_a_stored_form_page_is_asked_for_again(serve, tmp_path):
    site = serve({"/": [LOGIN, LOGIN.replace("t0ken", "fresh")], "/session": echo})
    follow(site, "/", cache=tmp_path)
    assert submit(site, ("{}", None), cache=tmp_path, max_age="1h")[0] == ["token=fresh&user=&password="]


def test_only_python_can_upload_a_file(serve, tmp_path):
    (tmp_path / "é.csv").write_bytes(b"a\nb")
    site = serve({"/": ["<form method=post enctype=multipart/form-data><input type=file name=f>"]})
    new_web().submit(site.url, {"f": tmp_path / "é.csv"})
    assert 'filename="é.csv"\r\nContent-Type: text/csv\r\n\r\na\nb\r\n'.encode() in site.seen[-1].body
    with pytest.raises(UsageError, match="pathlib.Path"):
        submit(site, (f'{{f => "{tmp_path}/é.csv"}}', None))


def test_the_labels_of_a_forms_fields_and_buttons():
    (form,) = forms_of(read(Document(ORDER), ReadSettings()))
    assert [field.label for field in form.fields][:5] == ["Your name", "E-mail", "Size", "Extras", "Gift"]
    assert [button.label for button in form.buttons] == ["Buy now", "Keep"]


def test_a_bad_form_costs_no_other_rows_whichever_comes_first(serve):
    site = serve({"/": ORDER, "/echo": echo, "/list": "rows"})
    good, bad = ([(f"{site.url}/", parse(fields), None)] for fields in ("{}", "{Size => Tiny}"))
    for before, after in ((good, bad), (bad, good)):
        with new_web().visit([], [site.url], ".") as visit:
            addresses = visit.submit(before) + visit.submit(after)
        assert addresses.count(None) == visit.summary.failed == 1
    with new_web().visit([], [site.url], ".") as visit:
        assert visit.submit(bad) == [None]
        bodies(visit, [f"{site.url}/list"])
    assert visit.summary.failed == 1


def test_a_file_of_inputs_does_not_excuse_a_mistake(serve, tmp_path):
    site = serve({"/": ORDER})
    (tmp_path / "in.csv").write_text("size\nTiny\n")
    with pytest.raises(UsageError), new_web().visit([tmp_path / "in.csv"], [site.url], ".") as visit:
        bodies(visit, visit.sources)
        visit.submit([(f"{site.url}/", parse("{Size => Tiny}"), None)])


@pytest.mark.parametrize("cookie", [None, "visitor=1"])
@pytest.mark.parametrize(("method", "replayed"), [("get", "/echo?q=a"), ("post", None)])
def test_offline_replays_a_get_form_but_no_post(serve, tmp_path, method, replayed, cookie):
    form = reply(f"<form method={method} action=/echo><input name=q>", set_cookie=cookie)
    site = serve({"/": redirect("/form"), "/form": form, "/echo": echo})
    assert submit(site, ("{q => a}", None), cache=tmp_path)[1].problems == []
    site.seen.clear()
    found, summary = submit(site, ("{q => a}", None), cache=tmp_path, offline=True)
    assert (found, summary.failed, site.seen) == ([replayed], replayed is None, [])


def test_offline_replays_a_search_from_python(serve, tmp_path):
    site = serve({"/": "<form action=/echo><input name=q>", "/echo": echo})
    for offline in (False, True):
        web = new_web(cache=tmp_path, offline=offline)
        with web.visit([web.submit(site.url, {"q": "a"})], [], ".") as visit:
            assert list(bodies(visit, visit.sources).values()) == ["/echo?q=a"]
    assert site.paths == ["/", "/echo?q=a"]

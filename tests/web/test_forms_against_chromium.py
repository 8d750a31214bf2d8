"""Each form is sent by Chromium, with scripts off and no network, and the request must be ours."""

import os
import re
import shutil
from pathlib import Path

import pytest

from htmlql.facts.errors import UsageError
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.read import read
from htmlql.web.forms.encoding import entries_of, request_of
from htmlql.web.forms.filling import fill
from htmlql.web.forms.model import forms_of

CORPUS = Path(__file__).parents[3] / "shared/corpora/forms"
URL = "http://forms.test/dir/page?from=here"

# Controls can shadow a form's own properties, so those are reached through the prototype.
SURVEY = """() => [...document.querySelectorAll('form')].map(form =>
    [...document.querySelectorAll('button, input')]
        .filter(c => c.form === form && ['submit', 'image'].includes(c.type))
        .map(c => c.matches(':disabled')))"""
SEND = """([number, pressed, typing]) => {
    const form = document.querySelectorAll('form')[number], answers = [];
    const controls = [...document.querySelectorAll('button, input, select, textarea')]
        .filter(c => c.form === form);
    HTMLFormElement.prototype.reset.call(form);
    for (const c of typing ? controls : []) {
        const namesakes = controls.filter(other => other.name === c.name);
        if (!c.name || namesakes.some(other => other.type !== c.type || other.matches(':disabled'))) continue;
        if (['text', 'search', 'password', 'textarea'].includes(c.type) && namesakes.length == 1) {
            c.value = 'Zoë & "日本" ~*+\\n€';
            answers.push([c.name, ['Zoë & "日本" ~*+\\n€']]);
        } else if (c.type == 'select-one' && namesakes.length == 1 && c.length) {
            const last = c.options[c.length - 1];
            if (!last.matches(':disabled')) { last.selected = true; answers.push([c.name, [last.value]]); }
        } else if (['radio', 'checkbox'].includes(c.type) && c === namesakes.at(-1)) {
            namesakes.forEach(other => other.checked = other === c);
            answers.push([c.name, [c.value]]);
        }
    }
    const button = controls.filter(c => ['submit', 'image'].includes(c.type))[pressed];
    Element.prototype.setAttribute.call(form, 'novalidate', '');
    Element.prototype.setAttribute.call(form, 'target', '_self');
    HTMLFormElement.prototype.requestSubmit.call(form, button);
    return answers;
}"""

CONTROLS = """
<input name=plain value=" a b "><input name=odd type=fancy value="x&#10;y"><input value=nameless>
<input type=hidden name="a b&amp;c" value="1&#10;2"><input type=hidden name=_charset_>
<input name=ro value=r readonly>
<input type=checkbox name=box checked><input type=checkbox name=boxes value=1 checked><input name=between>
<input type=checkbox name=boxes value="" checked><input type=checkbox name=boxes value=3>
<input type=radio name=r value=1 checked><input type=radio name=r value=2 checked>
<input type=radio name=none>
<select name=first><option disabled>No<option> One&nbsp;two
 three </select><select name=last><option selected>1<option selected value=two>2<option>3</select>
<select name=many multiple><option selected>1<option>2
<optgroup disabled><option selected>3</optgroup></select>
<select name=tall size=3><option>1</select><select name=empty></select>
<select name=prompt><option selected disabled value="">Choose<option>1</select>
<textarea name=area>

two
lines</textarea><input name=off value=1 disabled><input type=file name=upload>
<fieldset disabled><legend><input name=legend value=1></legend><input name=inside value=1></fieldset>
<datalist><option value=1></datalist><input name=dir dirname=dir.dir><output name=out>1</output>
<input type=email name=mail value=" a@b.test "><input type=number name=n value=abc>
<input type=number name=m value=1e3>
<input type=date name=d value=2023-02-30><input type=time name=t value=09:30><input type=color name=c>
<input type=range name=mid><input type=range name=step min=1 max=10 step=2>
<input type=range name=top value=200>
<input type=reset name=reset><input type=button name=push value=1><button type=button name=inert>No</button>
<noscript><input name=quiet value=1></noscript><template><input name=unborn></template>
<div hidden><input name=unseen value=1></div>
<input type=submit name=go><button name=do value=it>Do</button><input type=image name=map alt=Map>
"""
OURS = {
    "get": f"<form action='../find?old=1#part'>{CONTROLS}</form>",
    "post": f"<form method=POST>{CONTROLS}</form>",
    "multipart": f"<form method=post enctype=multipart/form-data action=/up>{CONTROLS}<input name='q\"é'>",
    "plain": f"<form method=post enctype=text/plain action=//other.test/x>{CONTROLS}</form>",
    "overrides": """<base href="/base/"><form action=a id=f><input name=q><input name=gone form=none>
        <button formaction=b formmethod=post>1</button><button formaction="">2</button>
        <button formmethod=post formenctype=multipart/form-data>3</button></form>
        <input name=outside value=1 form=f><button form=f name=far>4</button>
        <form method=put action="http://forms.test/plain"><input name=q></form>
        <form method=post action="http://forms.test/plain"><input type=image></form><form></form>""",
    "misnested": """<table><form action=one><input type=hidden name=h value=1><tr><td><input name=a>
        <td><input type=submit></tr></form><form action=two><tr><td><select name=b><option>1</select></form>
        </table><div><form action=three></div><input name=c>
        <form action=ignored><input name=d></form><input name=e>""",
    "upgrade": "<meta http-equiv=Content-Security-Policy content=upgrade-insecure-requests><form></form>",
    "accept-charset": "<form accept-charset='junk latin2'><input name=é><input type=hidden name=_charset_>",
}
ENCODED = (
    "<form><input name=q value=é><input type=hidden name=_charset_></form><form method=post><input name=q>"
)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


def comparable(method, url, headers, body):
    headers = {name.lower(): value for name, value in headers.items()}
    content_type, _, boundary = headers.get("content-type", "").partition("; boundary=")
    body = (body or b"").replace(boundary.encode(), b"BOUNDARY") if boundary else body or b""
    return method, url, content_type, headers.get("origin") if method == "POST" else None, body


def pairs_of_requests(browser, body, charset):
    """Ours and Chromium's, for each form and its first buttons, untouched and filled in."""
    document = Document(body, URL, f"text/html; charset={charset}")
    forms = forms_of(read(document, ReadSettings()))
    context = browser.new_context(java_script_enabled=False)
    page = context.new_page()
    context.route("**/*", lambda route: route.fulfill(status=204))
    context.route(URL, lambda route: route.fulfill(body=body, content_type=document.content_type), times=1)
    page.goto(URL)
    page.set_default_timeout(10_000)
    survey = page.evaluate(SURVEY)
    assert [[button.disabled for button in form.buttons] for form in forms] == survey
    for number, form in enumerate(forms):
        usable = [place for place, button in enumerate(form.buttons) if not button.disabled][:4] or [None]
        for pressed, typing in [(usable[0], True), *((place, False) for place in usable)]:
            button = None if pressed is None else form.buttons[pressed]
            try:
                request_of(fill([form], [], None)._replace(button=button), [])
            except UsageError:
                assert re.match("javascript:|mailto:", form.attributes["action"].strip().lower())
                continue
            with page.expect_response(lambda reply: reply.request.is_navigation_request()) as caught:
                answers = page.evaluate(SEND, [number, pressed, typing])
            theirs = caught.value.request
            filled = fill([form], answers, None)._replace(button=button)
            ours = request_of(filled, entries_of(filled))
            yield (
                comparable(ours.method, ours.url, ours.headers, ours.body),
                comparable(theirs.method, theirs.url, theirs.headers, theirs.post_data_buffer),
            )
    context.close()


def check(browser, body, charset="utf-8"):
    pairs = list(pairs_of_requests(browser, body, charset))
    for ours, theirs in pairs:
        assert ours == theirs
    return len(pairs)


@pytest.mark.parametrize("name", OURS)
def test_our_forms(browser, name):
    assert check(browser, OURS[name].encode()) >= 2


@pytest.mark.parametrize("charset", ["iso-8859-1", "shift_jis", "koi8-r", "euc-kr", "utf-16le"])
def test_the_pages_encoding(browser, charset):
    assert check(browser, ENCODED.encode(charset, "xmlcharrefreplace"), charset) == 4


@pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpora/forms is absent")
def test_real_forms(browser):
    """A sample, unless HTMLQL_ALL_FORMS is set."""
    paths = sorted(CORPUS.glob("*.html"))[:: 1 if os.environ.get("HTMLQL_ALL_FORMS") else 9]
    # A meta refresh would take the browser away from the page.
    pages = [re.sub(rb"(?i)http-equiv=.?refresh", b"", path.read_bytes()) for path in paths]
    assert sum(check(browser, page) for page in pages) >= 2 * len(pages) > 0

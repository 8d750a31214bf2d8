import json
import random
from contextlib import suppress

import pytest

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.notation import parse, show
from htmlql.facts.reading.formats.json_data import from_json
from htmlql.facts.reading.formats.script_data import NoData, from_json_block, from_script

NUXT = (
    "window.__NUXT__=(function(a,b,c,d,e){c.name=a;c.tags=d;d[0]=a;d[1]=b;return {item:c,price:b,no:e}}"
    '("Mug",4.50,{},Array(2)));'
)
NUXT_DATA = "{item => {name => Mug, tags => {Mug, 4.50}}, price => 4.50, no => null}"
LITERALS = [
    ('{"a": 1.10}', "", "{a => 1.10}"),
    (' "just a text" ', "", "just a text"),
    ("12", "", "12"),
    ("[]", "", "{}"),
    ('done({"a": 1});', "", "{a => 1}"),
    (')]}\'\n[{"a": 1}]', "", "{{a => 1}}"),
    ("Here's the data [sic]: {\"a\": 1}, and that's all", "", "{a => 1}"),
    ("{&quot;a&quot;:&quot;R&amp;D&quot;}", "", '{a => "R&D"}'),
    ("(function () { var x = y[0], s = '{b: 2}'; f({a: 1}) })()", "", "{a => 1}"),
    ("// was {a: 0}\nq = q || []; /* {b: 0} */ q.push({a: 1})", "", "{a => 1}"),
    ("s.split(/['\"]/); d = {'a': 1}", "", "{a => 1}"),
    (
        "x = {a: !0, b: !1, c: void 0, d: [undefined], e: '!0'}",
        "",
        '{a => "true", b => "false", c => null, d => {null}, e => "!0"}',
    ),
    (
        "x = {f: function () { return {a: /}/} }, g() {}, r: /,}/g, n: 0x1F, m: .5, // why\n k: 1e3,}",
        "",
        '{f => null, g => null, r => "/,}/g", n => 31, m => 0.5, k => 1000}',
    ),
    (
        "x = {a: 'A' + \"B\", c: [1,,2], d: Object.freeze([None])}",
        "",
        "{a => AB, c => {1, null, 2}, d => {null}}",
    ),
    ("x = 'A' + 'B';", "x", "AB"),
    ("x = JSON.parse('[1,' + '2]')", "x", "{1, 2}"),
    ("x = JSON.parse(decodeURIComponent('%7B%22a%22:%22%C3%A9%22%7D'))", "", "{a => é}"),
    ("x = {a: JSON.parse(atob('WzEsbnVsbF0'))}", "x", "{a => {1, null}}"),
    (NUXT, "", NUXT_DATA),
    (NUXT, "__NUXT__", NUXT_DATA),
    (NUXT, "item", "{name => Mug, tags => {Mug, 4.50}}"),
    (f"go(); {NUXT}", "window.__NUXT__", NUXT_DATA),
    ("x = (function (w) { w.ready(); })(window); y = {a: 1}", "", "{a => 1}"),
    (
        r"x = {a: '\x3cb\x3e it\'s \u{1F600} \- \\x41 \x22'}",
        "",
        r'{a => "<b> it' + "'" + r's 😀 - \\x41 \""}',
    ),
    ("x = {id: 12345678901234567890123, p: 0.10}", "", "{id => 12345678901234567890123, p => 0.10}"),
    (r"""s = JSON.parse('{\"a\": \"it\'s\"}')""", "", '{a => "it\'s"}'),
    (r's = JSON.parse("{\u0022a\u0022:1}");', "s", "{a => 1}"),
    ("var mystock = {a: 0}, stock2 = {a: 0}; window.stock = {a: 1}", "stock", "{a => 1}"),
    ("if (w.stock) {b: 0}; w.stock = w.stock || {}; w.stock = {a: 1}", "w.stock", "{a => 1}"),
    ("// stock = {a: 0}\nu = 'http://x'; stock = {a: 1}", "stock", "{a => 1}"),
    ('window["stock"] = Object.freeze({a: 1})', "stock", "{a => 1}"),
    ('go({"user": {"id": 1}, "stock": [1, 2]})', "stock", "{1, 2}"),
    ("layer = []; layer.push({a: 1})", "layer", "{a => 1}"),
    ("Shop.init('x', {a: 1})", "Shop.init('x',", "{a => 1}"),
    ("var data = {a: 1}", "var data =", "{a => 1}"),
    ("var price = 14.50; var other = {a: 1}", "price", "14.50"),
    ("f({sku: 'A-1', b: 2})", "sku", '"A-1"'),
    ("x = {f: v => g(v), a: [null,1]}", "", "{f => null, a => {null, 1}}"),
    ("stock = []; other = {a: 1}", "stock", "{}"),
]


@pytest.mark.parametrize(("text", "name", "expected"), LITERALS)
def test_a_literal_among_code(text, name, expected):
    gaps = []
    assert (from_script(text, name, gaps=gaps), gaps) == (parse(expected), [])


@pytest.mark.parametrize(
    "code",
    [
        "y",
        "-y",
        "60 * 1000",
        "y ? 1 : 2",
        "new Date(1, 2)",
        "'a' + y",
        "`a${y}`",
        "[1].length",
        "JSON.parse(y)",
        "4 / y / 2",
    ],
)
def test_what_is_computed_is_null_and_is_told(code):
    gaps = []
    assert from_script(f"x = {{a: {code}, b: [{code}], c: 2}}", gaps=gaps) == parse(
        "{a => null, b => {null}, c => 2}"
    )
    assert gaps == [f"gave null for parts that only running the script would give, such as {code!r}"]


@pytest.mark.parametrize(
    "text", ["x = [1].concat(y)", "x = {}; x.a = 1", "x = {y}", "x=(function(a){a.me=a;return {a:a}}({}))"]
)
def test_a_value_that_the_script_goes_on_with_is_told(text):
    gaps = []
    from_script(text, "x", gaps=gaps)
    assert len(gaps) == 1


def test_arguments_cannot_multiply_a_script():
    fillings = "".join(f"a{n}.x=[a{n + 1},a{n + 1}];" for n in range(40))
    names = ",".join(f"a{n}" for n in range(41))
    with pytest.raises(PageError, match="too large"):
        from_script(f"x=(function({names}){{{fillings}return [a0]}}({'{},' * 40}1))")


STREAM = (
    '1:I[5,[]]\n2:T5,é\nab3:["$","p",null,{"price":"$$5","text":"$2","on":"$D2024-01-02","no":"$undefined"}]'
    "\n"
)
STREAMED = (
    '{"2" => "é\\nab", "3" => {"$", p, null, '
    '{price => "$5", text => {"$ref" => "2"}, on => "2024-01-02", no => null}}}'
)


def pushed(*texts):
    return "".join(f"<script>self.__next_f.push({json.dumps([1, text])})</script>" for text in texts)


def test_a_stream_of_next_js_reads_the_same_wherever_it_is_cut():
    for cut in range(len(STREAM)):
        gaps = []
        assert (from_script(pushed(STREAM[:cut], STREAM[cut:]), gaps=gaps), gaps) == (parse(STREAMED), [])
    assert from_script(pushed(STREAM), "price") == "$5"


def test_a_part_of_such_a_stream_gives_only_whole_rows_and_says_so():
    for part in (STREAM[:-9], STREAM[:16], STREAM[30:]):
        gaps = []
        assert set(from_script(pushed(part), gaps=gaps)) < set(parse(STREAMED))
        assert "markup()" in gaps[0]
    with pytest.raises(PageError, match="another script"):
        from_script(pushed(STREAM[:-9]), "price")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("", ""),
        ("no data [here]", ""),
        ("function f() { return a[0]; }", ""),
        ("stock = load(); other = {a: 1}", "stock"),
        ("stock = 2 * rate; other = {a: 1}", "stock"),
        ("if (stock == 1) go({a: 1})", "stock"),
    ],
)
def test_other_data_never_stands_in_for_what_is_not_there(text, name):
    with pytest.raises(NoData):
        from_script(text, name)


@pytest.mark.parametrize(
    "text", ['x = {"all": [{"a": 1}, {"a": 2', "x = JSON.parse('[1]' + more)", "x = {...y, a: [1]}"]
)
@pytest.mark.parametrize("name", ["", "x"])
def test_a_part_of_broken_data_never_stands_in_for_the_whole(text, name):
    with pytest.raises(PageError) as raised:
        from_script(text, name)
    assert not isinstance(raised.value, NoData)


BLOCKS = [
    '/*<![CDATA[*/ {"name": "12\\" pan", "n": [1, 2]} /*]]>*/',
    '// the product\n{"name": "12\\" pan", "n": [1, 2]};',
    "{&quot;name&quot;:&quot;12\\&quot; pan&quot;,&quot;n&quot;:[1,2]}",
    '{"name": "12" pan", "n": [1, 2]}',
    '{"name": "12\\" pan"\n"n": [1, 2]}',
    '{"name": "12\\" pan" "n": [,1,, 2,]}}',
    "{name: '12\" pan', 'n': [1, 2]}",
]


@pytest.mark.parametrize("text", BLOCKS)
def test_a_block_that_a_template_spoiled(text):
    assert show(from_json_block(text)) == r'{name => "12\" pan", n => {1, 2}}'


def test_a_block_may_lack_a_value_or_hold_several():
    assert show(from_json_block('{"a": , "b": "say "hi", ok"}, {"c": }')) == (
        r'{{a => null, b => "say \"hi\", ok"}, {c => null}}'
    )
    assert from_json_block(" <!-- --> ") == ""


@pytest.mark.parametrize(
    "text",
    ['{"@type": ', '{"a": 1}, "b": 2}', '{"a": "cut', "{{ product | json }}", "undefined", "{a: 1}] {b: 2}"],
)
def test_a_hopeless_block_names_its_fault(text):
    with pytest.raises(PageError, match="malformed JSON at line 1"):
        from_json_block(text)


@pytest.mark.parametrize("read", [from_json_block, lambda text, limits: from_script(text, "", limits)])
@pytest.mark.parametrize("opening", ['{"a":', "{a:"])
@pytest.mark.parametrize("depth", [20, 5_000])
def test_nesting_is_limited(read, opening, depth):
    with pytest.raises(PageError, match="--max-depth"):
        read(opening * depth + "1" + "}" * depth, Limits(max_depth=10))


def random_data(chance, depth=0):
    words = [
        "a",
        "it's",
        'say "x"',
        "}",
        "[",
        "//",
        "/*",
        "\\",
        ":",
        ",",
        "!0",
        "undefined",
        "é",
        "`",
        ": 1 + 2,",
    ]
    kind = chance.randrange(5) if depth else 0
    if kind == 0 and depth < 4:
        return {f"k{key}": random_data(chance, depth + 1) for key in range(chance.randint(1, 3))}
    if kind == 1 and depth < 4:
        return [random_data(chance, depth + 1) for _ in range(chance.randrange(3))]
    return chance.choice(["".join(chance.choices(words, k=3)), chance.randint(-9, 99), 1.25, None, True])


def as_javascript(value):
    if isinstance(value, dict):
        return "{" + "".join(f"{key}: {as_javascript(item)}, " for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_javascript, value)) + "]"
    return repr(value) if isinstance(value, str) else "!0" if value is True else json.dumps(value)


def test_a_javascript_literal_reads_as_its_json_does():
    chance = random.Random(1)
    for _ in range(500):
        data = random_data(chance)
        script = f"var n = rows[0]; window.d = {as_javascript(data)}; draw('}}');"
        assert from_script(script) == from_script(script, "window.d") == from_json(json.dumps(data)), script


def test_damaged_texts_give_an_object_or_a_page_error():
    chance = random.Random(2)
    texts, values = [*BLOCKS, pushed(STREAM), *(text for text, _, _ in LITERALS)], []
    for _ in range(3_000):
        letters = list(chance.choice(texts))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(letters) + 1)
            letters[at : at + chance.randrange(3)] = chance.choice(
                [*"{}[]\"'`\\/*:,-.e0x \n\0\ud800é", "", "\\u"]
            )
        for read in (from_json_block, from_script, lambda text: from_script(text, "x")):
            with suppress(PageError):
                values.append(read("".join(letters)))
    assert len(values) > 1_000
    assert all(parse(show(value)) == value for value in values[::20])

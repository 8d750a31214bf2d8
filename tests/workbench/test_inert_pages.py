"""A page with scripts, and markup in its text, in a browser. It names only this test's servers."""

from html import escape

from web_server import reply

MARKUP = """<img src=x onerror="top.ran = 'text'"><script>top.ran = 'text'</script>\x1b[31m"""
ACTIVE = """<html><head><title>{text}</title><base target="_top">
<meta http-equiv="refresh" content="1; url={other}/refresh">
<link rel="stylesheet" href="/own.css"><link rel="stylesheet" href="{other}/sheet.css">
<link rel="preconnect" href="{other}"><link rel="prefetch" href="{other}/prefetch">
<style>@import "{other}/import.css"; p {{ background: url({other}/background) }}</style>
<script>top.ran = "script"; fetch("{workbench}/api/start")</script><script src="{other}/code.js"></script>
</head><body onload="top.ran = 'load'">
<p><b>Note:</b> {text}</p><p><b>{text_label}:</b> labelled</p>
<p onclick="top.ran = 'click'" onmouseover="top.ran = 'over'"
   style="cursor: url({other}/cursor), auto">Handler</p>
<p><a href="javascript:top.ran = 'link'">Script link</a><p><a href="{other}/link" ping="{other}/ping">Away</a>
<img src="{other}/picture.png" srcset="{other}/large.png 2x" onerror="top.ran = 'error'">
<img src="{workbench}/static/main.js"><video poster="{other}/poster" src="{other}/film" autoplay></video>
<iframe src="{other}/frame" srcdoc="<script>top.ran = 'frame'</script>"></iframe>
<object data="{other}/object"></object><embed src="{other}/embed">
<svg onload="top.ran = 'svg'"><image href="{other}/svg"/></svg>
<table background="{other}/table"><tr><td>Cell</table>
<form action="{other}/form"><input type="image" src="{other}/button"><button>Send it</button></form>"""


def test_a_page_stays_inert(tab, site, server):
    other = site({"*": "reached"})
    text = ACTIVE.format(
        other=other.url, workbench=server.origin, text=escape(MARKUP), text_label="&lt;i&gt;"
    )
    own = site({"/": text, "/own.css": reply("b { color: rgb(1, 2, 3) }", content_type="text/css")})
    # Even with the other server in scope, a preview takes nothing from it.
    tab.start_with(own.url, "labelled")
    tab.run(f'out : {{"{other.url}/"}}.')
    tab.expect_cells("#answers", [f"{other.url}/"])
    answered = []
    tab.page.on("response", lambda response: answered.append((response.url, response.frame.url)))
    tab.page.select_option("#page-list", index=0)
    tab.page.dispatch_event("#page-list", "change")
    tab.expect_count("#stage.loading", 0)

    assert tab.preview.locator("b").first.evaluate("b => getComputedStyle(b).color") == "rgb(1, 2, 3)"
    for words in ("Handler", "Script link", "Away", "Send it"):
        tab.preview.get_by_text(words).click()
    tab.preview.get_by_text("Script link").click(modifiers=["Control"])
    tab.expect_text("#alert", "is not a page")
    # A click whose pattern came late would be written into the next query.
    tab.expect_count("#choices[aria-busy]", 0)

    shown = MARKUP.partition("\x1b")[0]
    tab.run("out : {{$T => $N}} :- $U : {Title => $T, *Note => $N}. warning : {$T} :- $U : {Title => $T}.")
    for place in ("#tree", "#answers th", "#answers td", "#messages"):
        tab.expect_text(place, shown)
    tab.page.locator("#answers td").click()
    tab.expect_text("#proof", "<img src=x")
    tab.choose_tab("Facts")
    tab.expect_text("#facts", "<img src=x")

    assert tab.page.evaluate("window.ran") is None
    assert tab.page.locator("body img, body script, body i").count() == 0
    assert (
        tab.preview.locator("script, iframe, object, embed, link, meta, base, [src], [onclick]").count() == 0
    )
    assert other.seen == []
    assert set(own.paths) == {"/", "/own.css"}
    assert all(url.startswith(f"{server.origin}/api/") and frame == tab.url for url, frame in answered)
    assert tab.page.url == tab.url and len(tab.page.context.pages) == 1


def test_the_frame_itself_would_stop_a_script_that_got_in(tab, site):
    other = site({"*": "reached"})
    smuggle = """url => new Promise((resolve) => {
        const page = document.querySelector("#preview").contentDocument;
        const script = Object.assign(page.createElement("script"), { textContent: "top.ran = true" });
        const picture = page.createElement("img");
        picture.addEventListener("error", resolve);
        picture.src = url;
        page.body.append(script, picture);
    })"""
    tab.page.evaluate(smuggle, f"{other.url}/picture.png")
    assert tab.page.evaluate("window.ran") is None and other.seen == []

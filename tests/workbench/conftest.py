import os
import shutil
import ssl

import pytest
import trustme
from web_server import Site

from workbench.workbench_server import STOCK, Server

AUTHORITY = trustme.CA()
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """Its working folder holds `pages`, which is in scope, and `private`, which is not."""
    folder = tmp_path_factory.mktemp("workbench")
    for name, text in {"pages/stock.html": STOCK, "private/diary.html": "<title>Dear diary</title>"}.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)
    AUTHORITY.cert_pem.write_to_path(folder / "authority.pem")
    started = Server(folder, "pages/stock.html", "--no-cache", "--retries", "0")
    yield started
    started.stop()


@pytest.fixture
def site():
    sites = []

    def start(routes, secure=False):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) if secure else None
        if context:
            AUTHORITY.issue_cert("127.0.0.1").configure_cert(context)
        sites.append(Site(routes, context))
        sites[-1].url = sites[-1].url.replace("http:", "https:" if secure else "http:")
        return sites[-1]

    yield start
    for each in sites:
        each.stop()


def without_browser(reason):
    if os.environ.get("HTMLQL_REQUIRE_BROWSER"):
        pytest.fail(f"{reason}, and HTMLQL_REQUIRE_BROWSER is set", pytrace=False)
    pytest.skip(f"{reason}, so the workbench cannot be tried in a browser")


@pytest.fixture(scope="package")
def browser_page():
    """For the package and no longer: other tests start Playwright too, and a thread can hold only one."""
    program = shutil.which("chromium")
    if not program:
        without_browser("there is no chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        without_browser("Playwright is not installed")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield chromium.new_page(viewport={"width": 1280, "height": 720})


@pytest.fixture
def tab(browser_page, server):
    from workbench.workbench_tab import Tab

    opened = Tab(browser_page, server)
    yield opened
    assert opened.errors == []

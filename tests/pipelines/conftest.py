import pytest
from web_server import Site


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    sites = []

    def start(routes):
        sites.append(Site(routes))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()

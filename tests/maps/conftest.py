import pytest

import htmlql


class Mapped:
    """A loopback site, and queries over maps of it."""

    def __init__(self, server, folder, engine):
        self.server, self.folder, self.engine = server, folder, engine
        self.routes = server.routes
        self.url = f"{server.url}/"
        self.maps = []

    def map(self, text, name="shop"):
        path = self.folder / f"{name}.toml"
        path.write_text(f'version = 1\nname = "{name}"\n{text}')
        self.maps.append(path)

    def run(self, query, *sources, **params):
        self.server.seen.clear()
        options = {"sites": self.maps, "cache": False, "engine": self.engine, "retries": 0, "jobs": 1}
        return htmlql.query(query, *sources, params={"Start": self.url} | params, partial=True, **options)

    def answer(self, query, *sources, **params):
        result = self.run(query, *sources, **params)
        assert (result.problems, result.warnings) == ([], [])
        return result.to_python()

    @property
    def fetched(self):
        return sorted(self.server.paths)


@pytest.fixture(params=["seminaive", "pydatalog"])
def site(request, tmp_path, serve):
    return Mapped(serve({}), tmp_path, request.param)

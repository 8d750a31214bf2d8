"""What a user can choose about fetching. Each field is a `Session` argument and a flag."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

from htmlql.facts.errors import UsageError
from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import canonical, is_remote

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_HEADER_NAME = r"[-!#$%&'*+.^_`|~0-9A-Za-z]+"


class WebSettings(NamedTuple):
    allow: Sequence[str | os.PathLike[str]] = ()
    """Hosts, URL prefixes and folders that widen the scope. `*` is every public host."""
    deny: Sequence[str] = ()
    """Regular expressions for addresses to leave alone."""
    cache: bool | str | os.PathLike[str] = True
    """The repository's folder. `True` is the user's cache folder."""
    offline: bool = False
    max_age: float | str | None = None
    """How long a stored reply stays fresh, whatever its headers say: seconds, or text such as `2h`."""
    headers: Mapping[str, str] | None = None
    delay: float | None = None
    """Seconds between requests to one host. By default a quarter, and none on loopback."""
    timeout: float = 30.0
    """Seconds for one whole reply."""
    render: bool = False
    record: str | os.PathLike[str] | None = None
    robots: bool = True
    retries: int = 4
    connections: int | None = None
    """Requests at a time to one host. By default 4, and 8 on loopback."""
    max_cache_bytes: int = 2_000_000_000
    base: str | None = None
    """The address that a saved page came from, or that a folder of saved pages stands for."""

    @property
    def bears_on_held_pages(self) -> bool:
        """Whether these settings can affect a run on a page that the caller already holds."""
        has_chosen_folder = not isinstance(self.cache, bool)
        is_recording = self.record is not None
        return has_chosen_folder or is_recording or bool(self.render or self.base or self.allow or self.deny)

    def check(self) -> None:
        least = {"timeout": 0.001, "delay": 0, "retries": 0, "connections": 1, "max_cache_bytes": 1_000_000}
        for name, bound in least.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and bound <= value < float("inf")):
                raise UsageError(f"--{name.replace('_', '-')} must be a number, at least {bound}: {value!r}")
        for name in ("retries", "connections"):
            if (value := getattr(self, name)) and value % 1:
                raise UsageError(f"--{name} must be a whole number: {value!r}")
        for name, value in (self.headers or {}).items():
            # The value is not shown, since it may be a secret.
            if not re.fullmatch(_HEADER_NAME, name):
                raise UsageError("a header's name is one word, as in --header 'Accept-Language: de'")
            if not isinstance(value, str) or re.search(r"[\0\r\n]", value):
                raise UsageError(f"the value of the header {name} must be one line of text")
        if self.offline and self.cache is False:
            raise UsageError("--offline reads the repository, so it cannot go with --no-cache")
        if self.base is not None and not is_remote(canonical(str(self.base)) or ""):
            raise UsageError(f"--base takes a URL that starts with http:// or https://, not {self.base!r}")
        self.max_age_seconds()

    def max_age_seconds(self) -> float | None:
        if self.max_age is None:
            return None
        if isinstance(self.max_age, int | float) and self.max_age >= 0:
            return self.max_age
        found = re.fullmatch(r"(\d+(?:\.\d+)?) *([smhdw]?)", str(self.max_age).strip().lower())
        if not found:
            raise UsageError(f"--max-age takes an age such as 90, 30m, 12h or 7d, not {self.max_age!r}")
        return float(found[1]) * _SECONDS[found[2]]

    def cache_folder(self) -> str:
        if isinstance(self.cache, bool):
            from platformdirs import user_cache_dir

            return user_cache_dir("htmlql", appauthor=False)
        return os.path.abspath(os.path.expanduser(self.cache))

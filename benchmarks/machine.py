"""What a run was made on."""

from __future__ import annotations

import os
import platform
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from htmlql.driver.pool import cores

_PACKAGES = ("htmlql", "selectolax", "html5lib", "pyDatalog", "distributed")
_PEERS = ("parsel", "Scrapy", "pandas", "lxml", "clingo", "duckdb")


def machine() -> dict[str, str]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = named[1]
    return {
        "processor": processor,
        "cores": str(cores()),
        "memory": f"{os.sysconf('SC_PHYS_PAGES') * os.sysconf('SC_PAGE_SIZE') / 1e9:.0f} GB",
        "system": f"{platform.system()} {platform.machine()}",
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "load at the start": f"{os.getloadavg()[0]:.1f}",
    }


def versions() -> dict[str, str]:
    found = {}
    for name in (*_PACKAGES, *_PEERS):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found

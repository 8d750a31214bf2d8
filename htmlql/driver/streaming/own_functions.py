"""The user's own functions, on their way to workers that cannot import the file that defines them."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from htmlql.facts.tuples import NamedTuple


class Code(NamedTuple):
    path: str
    source: bytes
    is_importable: bool


class OwnFunctions(dict[str, Callable[..., Any]]):
    """Pickle names a function by its module, so a worker first makes the modules that it cannot import."""

    def __init__(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        super().__init__(functions)
        self.modules: dict[str, Code] = {}
        for module in filter(None, map(inspect.getmodule, functions.values())):
            if path := getattr(module, "__file__", None):
                is_importable = bool(module.__spec__) or module.__name__ == "__main__"
                with suppress(OSError):
                    self.modules[module.__name__] = Code(path, Path(path).read_bytes(), is_importable)

    def __reduce__(self) -> tuple[Any, ...]:
        missing = {name: code for name, code in self.modules.items() if not code.is_importable}
        return _after_making, (missing,), None, None, iter(self.items())


def _after_making(modules: Mapping[str, Code]) -> OwnFunctions:
    """Runs the modules' code, and returns an empty dictionary for pickle to fill.

    That keeps the code, since a Dask scheduler pickles it again.
    """
    for name, code in modules.items():
        # A forked worker has the module already, and a cluster's may have that of an earlier run.
        if name not in sys.modules or getattr(sys.modules[name], "__shipped__", code) != code:
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(__file__=code.path, __shipped__=None)
            sys.path.append(os.path.dirname(code.path))
            exec(compile(code.source, code.path, "exec", dont_inherit=True), vars(module))
            vars(module)["__shipped__"] = code
    functions = OwnFunctions({})
    functions.modules = dict(modules)
    return functions

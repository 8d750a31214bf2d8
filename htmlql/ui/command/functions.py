"""`--functions`: the public functions of a user's Python files."""

from __future__ import annotations

import inspect
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from htmlql.facts.errors import UsageError


def load_functions(paths: Sequence[str]) -> dict[str, Callable[..., Any]]:
    """Those that a file's `__all__` lists, or else those that it defines without a leading `_`."""
    functions: dict[str, Callable[..., Any]] = {}
    for index, path in enumerate(dict.fromkeys(paths)):
        public = _public_functions(_executed(path, f"htmlql_functions_{index}"))
        if not public:
            raise UsageError(f"{path} defines no function whose name does not begin with _")
        if repeated := public.keys() & functions.keys():
            raise UsageError(f"{path} defines {min(repeated)}(), and so does an earlier file")
        functions |= public
    return functions


def _executed(path: str, name: str) -> ModuleType:
    try:
        with open(path, "rb") as stream:
            source = stream.read()
    except OSError as error:
        raise UsageError(f"cannot read the functions in {path}: {error.strerror}") from None
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = os.path.abspath(path)
    # So that the file can import its neighbours. At the end, so that none of them hides an installed module.
    sys.path.append(os.path.dirname(module.__file__))
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise UsageError(f"{error.filename or path}:{error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
        ]
        raise UsageError(f"{path}:{lines[-1] if lines else 1}: {type(error).__name__}: {error}") from None
    return module


def _public_functions(module: ModuleType) -> dict[str, Callable[..., Any]]:
    members = {name: value for name, value in vars(module).items() if callable(value)}
    if hasattr(module, "__all__"):
        return {name: value for name, value in members.items() if name in module.__all__}
    # What it only imports must not replace a built-in, as `from datetime import date` would.
    return {
        name: value
        for name, value in members.items()
        if not name.startswith("_")
        and not inspect.isclass(value)
        and getattr(value, "__module__", None) == module.__name__
    }

"""Packages that only some outputs need."""

from importlib.util import find_spec

from htmlql.facts.errors import UsageError

_EXTRAS = {"pandas": "pandas", "pyarrow": "parquet", "xlsxwriter": "excel"}


def require(package: str, purpose: str) -> None:
    """Raises `UsageError` if it is missing. It is not imported, which can take a second."""
    if find_spec(package) is None:
        raise UsageError(
            f"{purpose} needs {package}: pip install {package}, or htmlql's extra `{_EXTRAS[package]}`"
        )

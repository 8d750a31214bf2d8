"""What a run has to say about its answer, as data. `Code` is the catalogue."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Severity(StrEnum):
    """In the order in which they are printed."""

    WARNING = "warning"
    HINT = "hint"
    INCOMPLETE = "incomplete"
    ERROR = "error"


class Code(StrEnum):
    """Users' programs compare these texts, so a code is never renamed."""

    severity: Severity

    def __new__(cls, text: str, severity: Severity) -> Code:
        code = str.__new__(cls, text)
        code._value_, code.severity = text, severity
        return code

    ANSWER_EMPTY = "answer-empty", Severity.HINT
    LABEL_UNKNOWN = "label-unknown", Severity.HINT
    OUT_OF_SCOPE = "out-of-scope", Severity.HINT

    PARAMETER_UNUSED = "parameter-unused", Severity.WARNING
    WORDS_COMPARED = "words-compared", Severity.WARNING
    OPTIONAL_TESTED = "optional-tested", Severity.WARNING
    NOT_COMPUTABLE = "not-computable", Severity.WARNING
    PAGE_TWICE = "page-twice", Severity.WARNING
    NOT_STORED = "not-stored", Severity.WARNING
    NOTHING_RECORDED = "nothing-recorded", Severity.WARNING
    SCRIPT_NOT_LOADED = "script-not-loaded", Severity.WARNING
    WRAPPER_MISFIT = "wrapper-misfit", Severity.WARNING
    MAP_PLAN = "map-plan", Severity.WARNING
    MAP_MISFIT = "map-misfit", Severity.WARNING
    WARNING_RULE = "warning-rule", Severity.WARNING

    PAGE_FAILED = "page-failed", Severity.INCOMPLETE
    LIMIT_REACHED = "limit-reached", Severity.INCOMPLETE
    MAP_BROKEN = "map-broken", Severity.INCOMPLETE

    ERROR_RULE = "error-rule", Severity.ERROR


class Diagnostic(NamedTuple):
    code: Code
    message: str
    place: str = ""
    """In a query, as `file:line:column`."""
    hint: str = ""
    """What the user can do about it."""

    @property
    def severity(self) -> Severity:
        return self.code.severity

    def __str__(self) -> str:
        return f"{self.place and self.place + ': '}{self.message}{self.hint and '; ' + self.hint}"


def texts(diagnostics: Iterable[Diagnostic], *severities: Severity) -> list[str]:
    return [str(each) for each in diagnostics if each.severity in severities]

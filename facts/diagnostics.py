"""What a run has to say about its answer, as data. `Code` is the catalogue."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

from htmlql.facts.tuples import NamedTuple


class Severity(StrEnum):
    """In the order in which they are printed."""

    WARNING = "warning"
    DOUBT = "doubt"
    """The run itself noticed that its answer may be wrong. `--strict` makes it `INCOMPLETE`."""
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
    DATA_BROKEN = "data-broken", Severity.WARNING
    PAGE_TWICE = "page-twice", Severity.WARNING
    NOT_STORED = "not-stored", Severity.WARNING
    NOTHING_RECORDED = "nothing-recorded", Severity.WARNING
    SCRIPT_NOT_LOADED = "script-not-loaded", Severity.WARNING
    WRAPPER_MISFIT = "wrapper-misfit", Severity.WARNING
    MAP_PLAN = "map-plan", Severity.WARNING
    MAP_MISFIT = "map-misfit", Severity.WARNING
    WARNING_RULE = "warning-rule", Severity.WARNING

    ROWS_MERGED = "rows-merged", Severity.DOUBT
    ROWS_MULTIPLIED = "rows-multiplied", Severity.DOUBT
    COLUMN_REPEATED = "column-repeated", Severity.DOUBT
    FIELD_NEVER_FOUND = "field-never-found", Severity.DOUBT
    CHAIN_BROKEN = "chain-broken", Severity.DOUBT
    NUMBER_DOUBTFUL = "number-doubtful", Severity.DOUBT
    ORDER_DOUBTFUL = "order-doubtful", Severity.DOUBT
    HEADER_DOUBTFUL = "header-doubtful", Severity.DOUBT
    PAGES_REDIRECTED = "pages-redirected", Severity.DOUBT
    PAGE_BLOCKED = "page-blocked", Severity.DOUBT
    PAGE_CUT = "page-cut", Severity.DOUBT
    RESUMED = "resumed", Severity.DOUBT
    ROWS_DROPPED = "rows-dropped", Severity.DOUBT
    ROWS_HIDDEN = "rows-hidden", Severity.DOUBT
    TOTALS_ROW = "totals-row", Severity.DOUBT
    WAYS_DISAGREE = "ways-disagree", Severity.DOUBT

    PAGE_FAILED = "page-failed", Severity.INCOMPLETE
    LIMIT_REACHED = "limit-reached", Severity.INCOMPLETE
    FILE_REFUSED = "file-refused", Severity.INCOMPLETE
    MAP_BROKEN = "map-broken", Severity.INCOMPLETE

    ERROR_RULE = "error-rule", Severity.ERROR
    RUN_FAILED = "run-failed", Severity.ERROR


DOUBTS = tuple(code for code in Code if code.severity == Severity.DOUBT)


class Diagnostic(NamedTuple):
    code: Code
    message: str
    place: str = ""
    """In a query, as `file:line:column`."""
    hint: str = ""
    """What the user can do about it."""
    occurrences: int = 1
    """How many rows, values or pages it is about."""
    is_strict: bool = False

    @property
    def severity(self) -> Severity:
        return Severity.INCOMPLETE if self.is_strict else self.code.severity

    def __str__(self) -> str:
        text = f"{self.place and self.place + ': '}{self.message}{self.hint and '; ' + self.hint}"
        return f"{text} [{self.code}]" if self.code in DOUBTS else text


class DoubtPolicy(NamedTuple):
    strict: bool = False
    expected: frozenset[str] = frozenset()

    def judged(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        return [
            each._replace(is_strict=self.strict) if each.code in DOUBTS else each
            for each in diagnostics
            if each.code not in self.expected
        ]


def texts(diagnostics: Iterable[Diagnostic], *severities: Severity) -> list[str]:
    return [str(each) for each in diagnostics if each.severity in severities]

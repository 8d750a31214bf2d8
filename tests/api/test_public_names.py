"""What has been promised. A release may add to these lists, and never take from them."""

import inspect
import runpy
from pathlib import Path

import pytest

import htmlql
from htmlql.facts.limits import Limits
from htmlql.facts.predicates.functions import FUNCTIONS
from htmlql.ui.command.main import COMMANDS
from htmlql.web.settings import WebSettings

CALLS = {
    "query": "text sources params result partial file options",
    "compile": "text params file options",
    "convert": "html url options",
    "load_facts": "sources options",
    "find": "source target limit session",
    "learn": "examples sources records session",
    "locate": "source text samples session",
    "tables": "sources match partial session options",
    "repair": "text_or_path sources session",
    "Page": "html url",
    "Link": "label url",
    "Attributed": "attribute value joint",
    "Editor": "value",
    "Session": "engine parser encoding jobs scheduler functions wrappers sites http progress options",
    "Session.compile": "self text params file",
    "Session.query": "self text sources params result partial file options",
    "Session.read": "self sources",
    "Session.submit": "self page fields button",
    "Query.run": "self sources params result partial options",
    "Query.explain": "self sources answer params result options",
    "Query.standalone": "self sources params",
    "Query.load": "self sources params",
    "Result.to_csv": "self path guard_formulas",
    "Result.to_json": "self path",
    "Result.write_files": "self folder guard_formulas",
}
MEMBERS = {
    "Session": "close compile query read submit",
    "Query": "datalog explain load plan run standalone stream warnings",
    "Result": "changes diagnostics errors problems rows to_arrow to_csv to_json to_pandas to_python "
    "value warnings write_files",
    "Editor": "add delete move rename replace",
    "Wrapper": "preview save",
}
ERRORS = "CheckError HtmlqlError IncompleteError PageError QueryError SourceError UsageError"


def test_exported_names():
    promised = {name.partition(".")[0] for name in CALLS} | {*MEMBERS, *ERRORS.split(), "List"}
    assert set(htmlql.__all__) == promised
    assert all(issubclass(getattr(htmlql, name), htmlql.HtmlqlError) for name in ERRORS.split())


@pytest.mark.parametrize("name", CALLS)
def test_arguments(name):
    found = htmlql
    for step in name.split("."):
        found = getattr(found, step)
    assert list(inspect.signature(found).parameters) == CALLS[name].split()


@pytest.mark.parametrize("name", MEMBERS)
def test_methods(name):
    assert sorted(each for each in vars(getattr(htmlql, name)) if each[0] != "_") == MEMBERS[name].split()


@pytest.mark.parametrize(
    ("found", "promised"),
    [
        (COMMANDS, "run compile show facts find explain learn locate map cache bench shell serve"),
        (Limits._fields, "max_pages max_bytes max_nesting max_depth max_slots max_facts max_rounds"),
        (WebSettings._fields, "allow deny cache offline max_age headers delay timeout render record"),
        (WebSettings._fields, "robots retries connections max_cache_bytes"),
        (FUNCTIONS, "text lower upper length concat replace split matches number round abs date"),
        (FUNCTIONS, "nth union intersection difference coalesce host path fragment url_escape"),
    ],
)
def test_commands_options_and_functions(found, promised):
    assert set(promised.split()) <= set(found)


def test_a_standalone_script_of_format_1_runs(capsys):
    runpy.run_path(str(Path(__file__).parent.parent / "stored/standalone-v1.txt"), run_name="__main__")
    assert capsys.readouterr().out == '{{Name => Mug, Price => 6.50, Link => "https://example.org/mug"}}\n'

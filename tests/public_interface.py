"""The installed htmlql's public interface as data, so that a release's can be compared with today's."""

import inspect
import re
from importlib import import_module

from manual_examples import run_command

import htmlql
from htmlql.ui.workbench.worker import JOBS, LOOKUPS


def names():
    """Every public name, such as `Result.rows` or `htmlql run --limit`. It needs `examples` at hand."""
    found = set(htmlql.__all__)
    for owner, value in _objects().items():
        found.update(f"{owner}.{name}" for name in dir(value) if not name.startswith("_"))
    for name in htmlql.__all__:
        bases = getattr(getattr(htmlql, name), "__mro__", ())[1:]
        found.update(f"{name} is a {base.__name__}" for base in bases if base is not object)
    for command in re.findall(r"(?m)^  (\w+)  ", run_command("htmlql --help")):
        usage = run_command(f"htmlql {command} --help")
        flags = re.findall(r"--?\w[\w-]*", " ".join(re.findall(r"(?m)^  (-\S+(?: \S+)*?)(?:  |$)", usage)))
        found.update(f"htmlql {command} {flag}" for flag in flags)
    return found


def signatures():
    """For each function, method and route, its parameters: name, kind and whether it is needed."""
    calls = {name: getattr(htmlql, name) for name in htmlql.__all__}
    for owner, value in _objects().items():
        methods = [] if "." in owner else inspect.getmembers(type(value), inspect.isfunction)
        calls |= {f"{owner}.{name}": method for name, method in methods if not name.startswith("_")}
    for action, module in (JOBS | LOOKUPS).items():
        calls[f"/api/{action}"] = getattr(import_module(f"htmlql.ui.workbench.{module}"), action)
    return {
        name: [[each.name, each.kind.name, _is_needed(each)] for each in parameters.values()]
        for name, call in calls.items()
        if not (inspect.isclass(call) and issubclass(call, Exception | tuple))
        for parameters in [inspect.signature(call).parameters]
    }


def _is_needed(parameter):
    return parameter.default is parameter.empty and not parameter.kind.name.startswith("VAR_")


def _objects():
    """Live ones, since a class does not show the attributes that its instances get."""
    page = "examples/site/teas/assam.html"
    query = htmlql.compile("out : {$O} :- $U : {*Origin => $O}.")
    result, explanation = query.run(page), query.explain(page, answer="India")
    found = htmlql.find(page, "India")
    return {
        "Session": htmlql.Session(),
        "Query": query,
        "Result": result,
        "Result.summary": result.summary,
        "Page": htmlql.Page("<p>"),
        "Link": htmlql.Link("a", "b"),
        "Attributed": htmlql.Attributed("a", "b"),
        "Editor": htmlql.Editor(htmlql.convert("<p>")),
        "Wrapper": htmlql.learn({page: {"origin": "India"}}),
        "explanation": explanation,
        "explanation.rules": explanation.rules[0],
        "explanation.proof": explanation.proof,
        "explanation.proof.derivations": explanation.proof.derivations[0],
        "findings": found,
        "findings.found": found.found[0],
        "findings.found.place": found.found[0].place,
        "findings.found.patterns": found.found[0].patterns[0],
    }

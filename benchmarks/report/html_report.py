"""One web page with charts and tables. It has no script, and loads nothing."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from htmlql.benchmarks.plan import PEERS
from htmlql.benchmarks.report.tables import Table, conditions, megabytes, seconds, speed_up, tables_of
from htmlql.benchmarks.results import Measured, Results, Timing

_STYLE = """
:root { color-scheme: light dark; --ink: #1c2430; --soft: #5b6675; --line: #dde2e9; --paper: #fff;
  --card: #f6f8fa; --ours: #1f6fd0; --variant: #8db8ec; --peer: #d9892b; --good: #17753c; --bad: #c0322b }
@media (prefers-color-scheme: dark) { :root { --ink: #e6eaf0; --soft: #9aa6b5; --line: #333c49;
  --paper: #12161c; --card: #1b212a; --ours: #4c9bff; --variant: #2f5c94; --good: #5ecb86; --bad: #ff8078 } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 72rem; margin: 2rem auto; padding: 0 1rem; font-variant-numeric: tabular-nums }
h1 { margin-bottom: .2rem } h2 { margin: 2.4rem 0 .2rem }
p { color: var(--soft); margin: .2rem 0 1rem } p.lead { color: var(--ink); font-size: 1.1rem }
footer { margin-top: 2.5rem; font-size: .85rem }
.charts { display: grid; gap: .8rem;
  grid-template-columns: repeat(auto-fill, minmax(min(21rem, 100%), 1fr)) }
figure { margin: 0; padding: .7rem .9rem; background: var(--card); border-radius: 8px }
figcaption { margin-bottom: .4rem } figcaption span { color: var(--soft) } figcaption small { display: block }
.bars { display: grid; grid-template-columns: 5rem 1fr auto auto; gap: .25rem .6rem; align-items: center;
  font-size: .85rem }
.bars > :nth-child(4n + 3), .bars > :nth-child(4n) { text-align: right }
.bars > :nth-child(4n) { color: var(--soft) }
.bar { height: .85rem; min-width: 2px; border-radius: 2px; background: var(--variant);
  print-color-adjust: exact }
.bar.ours { background: var(--ours) } .bar.peer { background: var(--peer) }
.ratios { margin: .4rem 0 0; font-size: .85rem }
.scroll { overflow-x: auto } details { margin-top: .8rem } summary { cursor: pointer; color: var(--soft) }
table { border-collapse: collapse } th { text-align: left }
th, td { padding: .25rem 1.2rem .25rem 0; border-bottom: 1px solid var(--line) }
.number { text-align: right; white-space: nowrap }
.good { color: var(--good); font-weight: 600 } .bad { color: var(--bad); font-weight: 600 }
"""
_TONES = dict.fromkeys(("met", "faster", "better"), "good") | dict.fromkeys(
    ("missed", "slower", "worse", "wrong", "failed"), "bad"
)
_ORDER = ("faults", "targets", "peers", "engines", "accuracy", "changes", "left-out")


def as_html(results: Results, earlier: Results | None = None) -> str:
    tables = sorted(tables_of(results, earlier), key=lambda table: _ORDER.index(table.name))
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>htmlql benchmarks, {escape(results.started)}</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>htmlql benchmarks</h1>
<p class="lead">{_headline(results)}</p>
{"".join(_section(table, results) for table in tables)}
<footer><p>{escape(conditions(results))}</p></footer>
</body>
</html>
"""


def _headline(results: Results) -> str:
    timings = [(trial, timing) for trial in results.measured for timing in trial.timings]
    ratios = [ratio for trial, timing in timings if (ratio := speed_up(trial, timing))]
    wins = sum(ratio > 1 for ratio in ratios)
    outcomes = [verdict.outcome for verdict in results.verdicts]
    sentences = [
        timings and f"{len(timings) - len(results.faults())} of {len(timings)} answers were right.",
        ratios and f"htmlql was the faster in {wins} of {len(ratios)} pairings with a peer.",
        outcomes and f"Targets met: {outcomes.count('met')} of {len(outcomes)}.",
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def _section(table: Table, results: Results) -> str:
    note, body = table.note, _table(table)
    if table.name in ("engines", "peers"):
        charts = (_chart(each) for each in results.measured if each.is_small == (table.name == "engines"))
        body = f"<details><summary>As a table</summary>{body}</details>"
        body = f'<div class="charts">{"".join(charts)}</div>{body}'
        note += " Shorter bars are better, and each chart has its own scale."
    return f"<section><h2>{escape(table.title)}</h2><p>{escape(note)}</p>\n{body}</section>\n"


def _chart(trial: Measured) -> str:
    longest = max((timing.seconds for timing in trial.timings if timing.runs), default=1)
    ratios = [
        f'<span class="{"good" if ratio >= 1 else "bad"}">{ratio:.2f}×</span> '
        f"the speed of {escape(each.program)}"
        for each in trial.timings
        if (ratio := speed_up(trial, each))
    ]
    return (
        f"<figure><figcaption><b>{escape(trial.workload)}</b> <span>{escape(trial.input)}"
        f"<small>{escape(trial.about)}</small></span></figcaption>"
        f'<div class="bars">{"".join(_bar(timing, longest) for timing in trial.timings)}</div>'
        + (f'<p class="ratios">{", ".join(ratios)}</p>' if ratios else "")
        + "</figure>\n"
    )


def _bar(timing: Timing, longest: float) -> str:
    name = f"<span>{escape(timing.program)}</span>"
    if not timing.runs:
        return f'{name}<span class="bad">{escape(timing.status)}</span><span></span><span></span>'
    kind = "peer" if timing.program in PEERS else "ours" if timing.program == "auto" else "variant"
    return (
        f'{name}<div class="bar {kind}" style="width: {timing.seconds / longest:.1%}"></div>'
        f"<span>{seconds(timing.seconds)}</span><span>{megabytes(timing.peak_bytes)}</span>"
    )


def _table(table: Table) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        written = (
            f'<{tag} class="{_TONES.get(cell, "number" if column in table.numeric else "text")}">'
            f"{escape(cell)}</{tag}>"
            for column, cell in enumerate(cells)
        )
        return f"<tr>{''.join(written)}</tr>\n"

    rows = "".join(row("td", cells) for cells in table.rows)
    return f'<div class="scroll"><table>{row("th", table.headings)}{rows}</table></div>' if rows else ""

// A run's answer: its messages, a screenful of rows as a table or a tree, and downloads.

import { call, latestOnly } from "./api.js";
import { $, alertOf, counted, empty, fill, h, message, number, withoutSharedFolder } from "./dom.js";
import { goTo, spanAt } from "./editor.js";
import { Objects } from "./objects.js";
import { closeProof, diagnose, prove } from "./proof.js";
import { table } from "./table.js";
import { Tree } from "./tree.js";

const FORMATS = { csv: "CSV", tsv: "TSV", json: "JSON", jsonl: "JSON Lines", text: "Object notation" };
const callForRows = latestOnly();
let run = null;
let view = null;
let rows = null;

export function clearResult(text, error) {
  run = null;
  callForRows.drop();
  closeProof();
  fill($("#messages"), error && message("error", error.message));
  fill($("#answers"), text && empty(text)).classList.remove("stale");
  fill($("#pager"));
  showTools();
}

export function markStale() {
  if (!run) return;
  run.isStale = true;
  $("#answers").classList.add("stale");
  fill(
    $("#downloads"),
    h("p.note", {}, "This answer is to an earlier query. Run the query, and then download."),
  );
}

export function showTools() {
  $("#result-tools").hidden = !run || $("#result").hidden;
}

function doubtMessage({ message: text, hint, code, line, column }) {
  const place =
    line && h("button.link", { onclick: () => goTo(spanAt({ line, column, length: 0 })) }, `line ${line}`);
  return message(
    "warning",
    h("b", {}, "Doubt"),
    place && [" at ", place],
    `: ${text}`,
    hint && `; ${hint}`,
    ` [${code}]`,
  );
}

export async function showResult(finished) {
  run = finished;
  fill(
    $("#messages"),
    run.errors.map((text) => message("error", h("b", {}, "An error rule fired: "), text)),
    run.problems.map((text) => message("error", h("b", {}, "Incomplete: "), text)),
    run.doubts.map(doubtMessage),
    run.warnings.map((text) => message("warning", text)),
  );
  fill(
    $("#result-name"),
    run.names.map((name) => h("option", { value: name }, name)),
  ).value = run.name;
  $("#result-name").hidden = run.names.length < 2;
  fill(
    $("#downloads"),
    Object.entries(FORMATS).map(([format, title]) => h("button", { onclick: () => download(format) }, title)),
    run.files.map((name) => h("button", { onclick: () => download(null, name) }, name)),
  );
  showTools();
  await load({ name: run.name, sort: null, start: 0 }, true);
}

async function load(wanted, choosesView = false) {
  rows = await callForRows("rows", { run: run.key, ...wanted });
  view = wanted;
  if (choosesView) $("#result-view").value = rows.isTabular ? "Table" : "Tree";
  draw();
}

/** The folder that all the pages are in would take the room of the values. */
function withShortPages({ columns, cells, ...rest }) {
  const column = columns.indexOf("Page");
  const pages = cells.map((row) => row[column] ?? "");
  const short = withoutSharedFolder(pages, 24);
  const shorten = (row, at) => (short[at] === pages[at] ? row : row.with(column, `…/${short[at]}`));
  return { ...rest, columns, cells: cells.map(shorten) };
}

function draw() {
  const answers = $("#answers");
  const focused = document.activeElement.closest("#pager button, #answers th button");
  const proveRow = (row, text, column) =>
    prove({ run: run.key, name: view.name, sort: view.sort, row: view.start + row, column }, text);
  closeProof();
  answers.classList.toggle("stale", Boolean(run.isStale));
  if (!rows.count) {
    const why = h("button", { onclick: () => diagnose(run.key) }, "Show where the matches run out");
    fill(answers, empty(["No answers.", h("br"), h("br"), why]));
  } else if ($("#result-view").value === "Table") {
    const sortBy = (sort) => load({ ...view, sort, start: 0 }).catch(alertOf);
    const pick = (row, column) => proveRow(row, rows.cells[row][column], rows.columns[column]);
    fill(answers, table(withShortPages(rows), { label: view.name, pick, sort: view.sort, sortBy }));
  } else {
    const objects = new Objects(rows.tree);
    const pick = (node) => {
      tree.mark("chosen", [node]);
      const field = objects.lineage(node).findLast((outer) => objects.kind(outer) === "attributed");
      proveRow(objects.memberNumber(node), objects.text(node), field && objects.text(field + 1));
    };
    const tree = new Tree(h("div", { ariaLabel: view.name }), { pick });
    tree.show(objects);
    fill(answers, tree.element);
  }
  answers.scrollTop = 0;
  drawPager();
  const twin = (button) => button.textContent === focused?.textContent;
  [...document.querySelectorAll("#pager button, #answers th button")].find(twin)?.focus();
}

function drawPager() {
  const { count, step, moreColumns } = rows;
  const last = step * Math.floor((count - 1) / step);
  const turn = (sign, ariaLabel, start) => {
    const disabled = start < 0 || start > last || start === view.start;
    return h(
      "button.quiet",
      { ariaLabel, disabled, onclick: () => load({ ...view, start }).catch(alertOf) },
      sign,
    );
  };
  const range =
    count > step ? `${number(view.start + 1)}–${number(Math.min(count, view.start + step))} of ` : "";
  const hidden = moreColumns ? `; ${counted(moreColumns, "more column")} in the download` : "";
  const skipped = run.skipped ? `, ${number(run.skipped)} skipped` : "";
  fill(
    $("#pager"),
    h(
      "span.note.grow",
      { title: run.summary },
      `${range}${counted(count, "row")} from ${counted(run.pages, "page")}${skipped}${hidden}`,
    ),
    count > step && [
      turn("«", "First rows", 0),
      turn("‹", "Earlier rows", view.start - step),
      turn("›", "Later rows", view.start + step),
      turn("»", "Last rows", last),
    ],
  );
}

async function download(format, file) {
  $("#downloads").hidePopover();
  try {
    const href = URL.createObjectURL(
      await call("download", { run: run.key, name: file ?? view.name, sort: view.sort, format }),
    );
    h("a", { href, download: file ?? `${view.name}.${format.replace("text", "txt")}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    alertOf(error);
  }
}

$("#result-name").onchange = ({ target }) =>
  load({ name: target.value, sort: null, start: 0 }, true).catch(alertOf);
$("#result-view").onchange = draw;

// Teach mode: learning a wrapper after each lesson, or repairing one; showing what the pages give, and saving it.

import { Jobs } from "./api.js";
import { $, alertOf, counted, empty, fill, h, message, number, withoutSharedFolder } from "./dom.js";
import { tabs } from "./frame.js";
import { listing } from "./highlight.js";
import "./lessons.js";
import { showing } from "./page.js";
import { ask, save } from "./question.js";
import { attach } from "./sources.js";
import { on, state } from "./state.js";
import { table } from "./table.js";

const jobs = new Jobs($("#learn-status"));
let learned = null;
let asked = null;
/** The file of the wrapper under repair, the name suggested for the new one, and its fields. */
let repairing = null;

tabs($("#teach-outputs"));

/** Opens the page of the next tinted row. */
function toNextGap() {
  const rows = [...$("#yield").querySelectorAll("tbody tr")];
  const start = rows.findIndex((row) => row.ariaSelected) + 1;
  [...rows.slice(start), ...rows].find((row) => row.matches(".doubtful")).cells[0].click();
}

function show(outcome, error) {
  learned = outcome;
  $("#save-wrapper").disabled = !learned;
  fill(
    $("#teach-messages"),
    error && message("error", error.message),
    learned?.changes?.map(({ text, isLost }) => message(isLost ? "warning" : "note", text)),
    learned?.warnings.map((text) => message("warning", text)),
  );
  fill($("#wrapper"), learned ? listing(learned.text) : empty("The learned rules appear here."));
  if (!learned)
    return fill($("#yield"), empty("What each page gives appears here. A click on a row opens its page."));
  const { fitting, tried, known, records, addresses, doubtful, ways } = learned;
  const pick = (row) => showing(addresses[row]).catch(alertOf);
  const pages = withoutSharedFolder(
    learned.table.cells.map(([label]) => label),
    20,
  );
  const cells = learned.table.cells.map(([, ...fields], row) => [pages[row], ...fields]);
  fill($("#yield"), table({ ...learned.table, cells }, { label: "What the pages give", pick, doubtful }));
  for (const heading of $("#yield").querySelectorAll("th")) heading.title = ways[heading.textContent] ?? "";
  const sample = tried < known ? ` tried (of ${number(known)})` : "";
  fill(
    $("#learn-status"),
    `Fits ${number(fitting)} of ${counted(tried, "page")}${sample}${records ? `, ${counted(records, "row")}` : ""}`,
    doubtful.includes(true) && h("button", { onclick: toNextGap }, "Next gap"),
  );
}

function isAboutRepair({ records, edits }) {
  return !edits.length && records.flat().every(([name]) => repairing.fields.includes(name));
}

/** The lessons are taught onto the repaired wrapper. */
async function showRepaired({ file, suggested }, lessons) {
  jobs.abandon();
  $("#save-wrapper").disabled = true;
  try {
    const outcome = await jobs.run("repair", { file, sources: state.project.sources, lessons });
    repairing = { file, suggested, fields: Object.keys(outcome.ways) };
    show({ ...outcome, suggested });
  } catch (error) {
    if (!error.cancelled) show(null, error);
  }
}

async function learn() {
  const { lessons, sources, teachesRows } = state.project;
  const given = lessons.map(({ address, records, edits }) => ({
    address,
    records,
    edits: edits.map(({ edit }) => edit),
  }));
  const parameters = { lessons: given, sources, rows: teachesRows };
  if (state.mode !== "teach-mode" || asked === JSON.stringify(parameters)) return;
  asked = JSON.stringify(parameters);
  if (repairing && given.every(isAboutRepair)) return showRepaired(repairing, given);
  if (repairing && !confirm("Set the repaired wrapper aside, and learn a new one from the lessons alone?"))
    return;
  repairing = null;
  jobs.abandon();
  if (!lessons.length) return show(null);
  learned = null;
  $("#save-wrapper").disabled = true;
  try {
    show(await jobs.run("learn", parameters));
  } catch (error) {
    if (!error.cancelled) show(null, error);
    if (asked === JSON.stringify(parameters)) asked = null;
  }
}

async function repair() {
  const { wrappers, file } = state.project;
  const old = await ask({
    title: "Repair the wrapper",
    value: wrappers[0] ?? file ?? "wrapper.hql",
    action: "Repair",
    remark: "The fields that it has lost are learned again on the sources. The file stays as it is.",
  });
  if (!old) return;
  const suggested = old
    .split(/[\\/]/)
    .at(-1)
    .replace(/(\.hql)?$/, "-repaired.hql");
  repairing = null;
  await showRepaired({ file: old, suggested }, []);
}

export async function saveWrapper() {
  const name = learned && (await save("wrapper", learned.suggested ?? "wrapper.hql", learned.text));
  if (!name) return;
  const use = h("button", { onclick: () => attach("wrappers", name) }, "Adjust pages with it in queries");
  fill(
    $("#teach-messages"),
    message("note", "Saved. To run it: ", h("code", {}, `htmlql run ${name} SOURCE`), " ", use),
  );
}

$("#repair").onclick = repair;
$("#save-wrapper").onclick = saveWrapper;
for (const name of ["taught", "mode", "options", "project"]) on(name, learn);

// Query mode: checking the query as it is typed, running it and saving it.

import { Jobs, call, latestOnly } from "./api.js";
import { $, alertOf, fill, h } from "./dom.js";
import * as editor from "./editor.js";
import { tabs } from "./frame.js";
import { followCaret, showDatalog, showFacts } from "./listings.js";
import "./picking.js";
import { save } from "./question.js";
import { clearResult, markStale, showResult, showTools } from "./results.js";
import { on, request, state } from "./state.js";

const PAUSE_IN_TYPING = 350;
const runs = new Jobs($("#run-status"));
const callToCheck = latestOnly();
let timer;

const showOutput = tabs($("#outputs"), () => {
  showTools();
  showFacts();
  followCaret({ orFirst: true });
});

function showMistake(error, warnings = []) {
  const isInQuery = error?.line && error.file === (state.project.file ?? "query");
  const span = isInQuery ? editor.spanAt(error) : null;
  const place = span && h("button.link", { onclick: () => editor.goTo(span) }, `Line ${error.line}:`);
  const elsewhere = error?.line && !span && `${error.file}, line ${error.line}:`;
  editor.mark("error", span);
  editor.area.ariaInvalid = String(Boolean(error));
  $("#mistake").className = `foot ${error ? "error" : "warning"}`;
  fill(
    $("#mistake"),
    error ? [place, elsewhere, ` ${error.message}`, error.hint && `\n${error.hint}`] : warnings.join("\n"),
  );
}

async function check() {
  clearTimeout(timer);
  try {
    const checked = state.project.text.trim() ? await callToCheck("check", request()) : callToCheck.drop();
    showMistake(null, checked?.warnings);
    showDatalog(checked?.datalog);
    followCaret({ orFirst: true });
  } catch (error) {
    if (error.cancelled) return;
    showMistake(error);
    showDatalog(null);
  }
}

export async function run() {
  const began = performance.now();
  const asked = JSON.stringify(request());
  check();
  markStale();
  showOutput("result");
  try {
    await showResult(await runs.run("run", request()));
    fill($("#run-status"), `Ran in ${((performance.now() - began) / 1000).toFixed(2)} s`);
    if (asked !== JSON.stringify(request())) markStale();
  } catch (error) {
    if (!error.cancelled)
      clearResult("", { message: [error.message, error.hint].filter(Boolean).join("\n") });
  }
}

export async function saveQuery() {
  const { file, text, folder, sources } = state.project;
  const moved = await call("moved", { text, file: file ?? null, folder: folder ?? state.folder }).catch(
    alertOf,
  );
  const name =
    moved !== undefined && (await save("query", file?.split(/[\\/]/).at(-1) ?? "query.hql", moved, folder));
  if (!name) return;
  const command = [
    "htmlql run",
    name,
    ...sources.map((source) => source.replace(`${state.folder}/`, "")),
  ].join(" ");
  fill($("#run-status"), h("span.grow", { title: command }, `Saved. To run it: ${command}`));
}

function changed() {
  markStale();
  callToCheck.drop();
  clearTimeout(timer);
  timer = setTimeout(check, PAUSE_IN_TYPING);
}

$("#run").onclick = run;
$("#save-query").onclick = saveQuery;
on("typed", changed);
on("options", changed);
on("project", () => {
  runs.abandon();
  clearResult("Run the query (Ctrl+Enter) to see its answer. A click on an answer shows why it holds.");
  const { runsAtOnce } = state.project;
  state.project.runsAtOnce = false;
  runsAtOnce ? run() : check();
});

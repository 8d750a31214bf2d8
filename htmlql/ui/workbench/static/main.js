// Starts the workbench, and holds what concerns all of it: the project, the mode and the keys.

import { call } from "./api.js";
import { $, alertOf, fill, h } from "./dom.js";
import { nextPanel, tabs } from "./frame.js";
import { restore, startOver } from "./keeping.js";
import { saveMap } from "./map.js";
import { listPages, refresh, startPages, turn } from "./page.js";
import { run, saveQuery } from "./query.js";
import "./sources.js";
import { emit, on, state } from "./state.js";
import { saveWrapper } from "./teach.js";

const MODES = {
  "query-mode": { hint: "Click a value to ask for it", save: saveQuery },
  "teach-mode": { hint: "Click a value to name it", save: saveWrapper },
  "map-mode": { hint: "Click a link to follow it, or a value to offer it", save: saveMap },
};

const selectMode = tabs($("#modes"), (mode) => {
  state.mode = mode;
  $("#click-hint").textContent = MODES[mode].hint;
  for (const element of document.querySelectorAll("[data-mode]"))
    element.hidden = element.dataset.mode !== mode;
  refresh();
  emit("mode");
});

function openProject(index) {
  $("#project").selectedIndex = state.chosen = index;
  alertOf(null);
  listPages({ afresh: true }).catch(alertOf);
  emit("project");
}

function onKey(event) {
  const held = event.altKey ? "Alt+" : event.ctrlKey || event.metaKey ? "Ctrl+" : "";
  // Some keyboards type brackets and signs with Alt.
  if (held === "Alt+" && !/^[\d[\]]$/.test(event.key) && event.target.matches("input, textarea")) return;
  const action = {
    "Ctrl+Enter": () => state.mode === "query-mode" && run(),
    "Ctrl+KeyS": MODES[state.mode].save,
    "Alt+Digit1": () => selectMode("query-mode"),
    "Alt+Digit2": () => selectMode("teach-mode"),
    "Alt+Digit3": () => selectMode("map-mode"),
    "Alt+BracketLeft": () => turn(-1),
    "Alt+BracketRight": () => turn(1),
    F6: () => nextPanel(event.shiftKey ? -1 : 1),
  }[held + event.code.replace("Numpad", "")];
  if (!action || $("#question").open) return;
  event.preventDefault();
  action();
}

$("#alert button").onclick = () => alertOf(null);
try {
  const [started] = await Promise.all([call("start"), startPages()]);
  await restore(started);
  fill(
    $("#project"),
    state.projects.map(({ title }) => h("option", {}, title)),
  );
  $("#project").onchange = ({ target }) => openProject(target.selectedIndex);
  $("#start-over").onclick = () => {
    if (!confirm(`Discard the query, the lessons and the map of “${state.project.title}”?`)) return;
    startOver();
    openProject(state.chosen);
  };
  addEventListener("keydown", onKey);
  on("switch", selectMode);
  openProject(state.chosen);
  selectMode(state.mode);
} catch (error) {
  alertOf(error);
}

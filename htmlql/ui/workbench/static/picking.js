// Clicks in Query mode. A click joins the selection whose patterns still stand in the query, or starts one.

import { $, alertOf, counted, fill, h } from "./dom.js";
import { area, edit } from "./editor.js";
import { Fit, gapsIn } from "./fit.js";
import {
  pageVariableAt,
  placeOf,
  takenAt,
  withPatterns,
  withPatternsReplaced,
  withRules,
} from "./inserting.js";
import { clickOn, open, page, pageCount, suggestedName } from "./page.js";
import { add, chosenOf, namesIn, newSelection, warningsOf, written } from "./selection.js";
import { on, state, surroundings } from "./state.js";

/** Earlier selections are kept, so that one is found again after an undo. */
const REMEMBERED = 20;
const fit = new Fit();
let clicks = Promise.resolve();
let shown = null;

const typedText = () => (area.value === state.project.placeholder ? "" : area.value);
const standing = () =>
  state.project.selections.findLast(({ body }) => placeOf(body, typedText(), area.selectionStart) >= 0);

function hideChoices() {
  shown = null;
  fit.clear();
  fill($("#choices"));
}

/** Writes the selection in place of the `earlier` one, or else at the caret. */
function write(selection, earlier) {
  const text = typedText();
  const at = earlier ? placeOf(earlier.body, text) : -1;
  const { body, fields, rules } = written(
    selection,
    pageVariableAt(text, at < 0 ? area.selectionStart : at + 1),
  );
  const made =
    at < 0
      ? withPatterns(text, area.selectionStart, body, fields, pageCount() > 1)
      : withPatternsReplaced(text, at, earlier, { body, fields });
  const { project } = state;
  shown = Object.assign(selection, { body, fields });
  project.selections = [...project.selections, selection].slice(-REMEMBERED);
  edit(...Object.values(withRules(made, rules)));
}

function showChoices(selection, number, via) {
  const step = selection.steps[number];
  const { patterns } = step.reply;
  const pattern = patterns.find(({ names }) => names.includes(step.picks.at(-1).name));
  const option = (choice, value) =>
    h(
      "option",
      { value, selected: choice === chosenOf(step, pattern) },
      `${counted(choice.matches, "match", "matches")}: ${choice.text}`,
    );
  const onchange = ({ target }) => {
    const changed = structuredClone(selection);
    changed.steps[number].chosen[pattern.names] = Number(target.value);
    write(changed, selection);
    showChoices(changed, number, via);
  };
  const startAnother = () => {
    state.project.selections = [];
    area.setSelectionRange(0, 0);
    hideChoices();
  };
  fill(
    $("#choices"),
    warningsOf(selection).map((text) => h("p.doubt", {}, text)),
    gapsIn(step.reply.lacking).map((text) => h("p.note", {}, text)),
    h("span.note", {}, "Inserted"),
    h("select", { ariaLabel: "Other patterns", onchange }, pattern.choices.map(option)),
    h("button", { title: "The next click starts a rule of its own", onclick: startAnother }, "New rule"),
    fit.element,
  );
  const texts = patterns.map((each) => ({ ...each, choices: undefined, text: chosenOf(step, each).text }));
  fit.show({ page: step.picks.at(-1).page, written: texts, around: surroundings(step.alike) }, (address) =>
    open(address, { via }),
  );
}

async function pick(click, via, project) {
  if (project !== state.project) return;
  const earlier = standing();
  const selection = earlier ? structuredClone(earlier) : newSelection();
  const caret = earlier ? placeOf(earlier.body, typedText()) + 1 : area.selectionStart;
  const taken = takenAt(typedText(), caret).filter((name) => !namesIn(selection).includes(name));
  $("#choices").ariaBusy = "true";
  const step = await add(selection, click, via, taken).finally(() => ($("#choices").ariaBusy = null));
  if (project !== state.project) return;
  write(selection, earlier);
  showChoices(selection, selection.steps.indexOf(step), via);
}

on("pick", (picked) => {
  if (state.mode !== "query-mode") return;
  const details = [{ ...clickOn(picked), name: suggestedName(picked) || "Value" }, page.via, state.project];
  // Each click builds on the one before, however fast they come.
  clicks = clicks.then(() => pick(...details)).catch(alertOf);
});
on("typed", () => shown && !area.value.includes(shown.body) && hideChoices());
on("project", hideChoices);

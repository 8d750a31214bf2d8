// Clicks as patterns. Clicks in a row are matched together, so that the cells of one row stay together.

import { latestOnly } from "./api.js";
import { $, alertOf, counted, fill, h, unused } from "./dom.js";
import { area, edit } from "./editor.js";
import { takenAt, withPatterns } from "./inserting.js";
import { page, pageCount, suggestedName } from "./page.js";
import { on, state } from "./state.js";

const callForPatterns = latestOnly();
/** The query and the caret before the first of these clicks, the clicks, and the text that they made. */
let streak = null;

function endStreak() {
  streak = null;
  callForPatterns.drop();
  fill($("#choices"));
}

function insert(patterns) {
  const members = patterns.map(({ names, choices }) => streak.chosen[names] ?? choices[0].text);
  const names = streak.picks.map(({ name }) => name);
  const { text, caret } = withPatterns(streak.text, streak.caret, members, names, pageCount() > 1);
  streak.made = text;
  edit(text, caret);
  streak.left = caret;
}

async function pick({ node, element }) {
  const text = area.value === state.project.placeholder ? "" : area.value;
  if (streak?.left !== area.selectionStart)
    streak = { text, caret: area.selectionStart, picks: [], chosen: {} };
  streak.left = area.selectionStart;
  if (streak.picks.some((earlier) => earlier.node === node && earlier.element === element)) return;
  const taken = [...takenAt(streak.text, streak.caret), ...streak.picks.map(({ name }) => name)];
  const name = unused(suggestedName({ node, element }) || "Value", taken);
  const picks = (streak.picks = [...streak.picks, { node, element, name }]);
  const { patterns, warning } = await callForPatterns("patterns", { page: page.key, picks }).catch(
    (error) => {
      if (!error.cancelled) picks.pop();
      throw error;
    },
  );
  insert(patterns);
  const { names, choices } = patterns.find((pattern) => pattern.names.includes(name));
  const option = ({ text, matches }) =>
    h("option", { value: text }, `${counted(matches, "match", "matches")}: ${text}`);
  const onchange = ({ target }) => {
    streak.chosen[names] = target.value;
    insert(patterns);
  };
  const menu = h("select", { ariaLabel: "Other patterns", onchange }, choices.map(option));
  fill($("#choices"), warning && h("p.doubt", {}, warning), h("span.note", {}, "Inserted"), menu);
}

on("pick", (picked) => state.mode === "query-mode" && pick(picked).catch(alertOf));
on("typed", () => area.value === streak?.made || endStreak());
on("page", endStreak);

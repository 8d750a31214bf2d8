// The query editor: a transparent text area over its coloured copy, which keeps the browser's own undo.
// It emits "typed" when the text changes, and "caret" when the caret moves.

import { $, fill, h } from "./dom.js";
import { painted } from "./highlight.js";
import { emit, on, state } from "./state.js";

export const area = $("#editor textarea");
let marks = {};

function paint() {
  fill(
    $("#editor .painted"),
    area.value.split("\n").map((line) => h("div.line", {}, painted(line))),
  );
  marks = {};
  underlay();
}

function underlay() {
  const kind = marks.rule ? "rule" : "error";
  const [start, end] = marks[kind] ?? [];
  const marked = area.value.slice(start, end).replace(/^\n?$/, " ");
  fill($("#editor .underlay"), marks[kind] && [area.value.slice(0, start), h(`mark.${kind}`, {}, marked)]);
}

/** The server counts characters, and JavaScript counts halves of some. */
export const offsetOf = (characters) => [...area.value].slice(0, characters).join("").length;

/** `span` is a start and an end as the server counts them, or null to remove the mark. */
export function mark(kind, span) {
  marks[kind] = span?.map(offsetOf);
  underlay();
  if (span && kind === "rule") $("#editor mark").scrollIntoView({ block: "nearest" });
}

export function spanAt({ line, column, length }) {
  const before = area.value.split("\n").slice(0, line - 1);
  const start = before.reduce((sum, text) => sum + [...text].length + 1, 0) + column - 1;
  return [start, start + length];
}

export function goTo(span) {
  area.setSelectionRange(offsetOf(span[0]), offsetOf(span[0]));
  area.focus();
}

/** Changes the text in one step that Ctrl+Z undoes. The focus stays where it is. */
export function edit(text, caret = text.length) {
  const focused = document.activeElement;
  area.focus({ preventScroll: true });
  area.select();
  if (!document.execCommand("insertText", false, text) || area.value !== text) area.value = text;
  area.setSelectionRange(caret, caret);
  changed();
  if (focused.closest("#tree-panel")) focused.focus({ preventScroll: true });
  $("#editor .painted").children[text.slice(0, caret).split("\n").length - 1].scrollIntoView({
    block: "nearest",
  });
}

function changed() {
  if (state.project.text === area.value) return;
  state.project.text = area.value;
  paint();
  emit("typed");
}

area.oninput = changed;
area.onkeydown = (event) => {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  const line = area.value.slice(0, area.selectionStart).split("\n").at(-1);
  const indent = /\.\s*$/.test(line)
    ? ""
    : line.match(/^ */)[0] + (/(:-|[{[(])\s*$/.test(line) ? "    " : "");
  if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
};
document.addEventListener("selectionchange", () => document.activeElement === area && emit("caret"));
on("project", () => {
  area.value = state.project.text;
  state.project.text = area.value;
  paint();
});

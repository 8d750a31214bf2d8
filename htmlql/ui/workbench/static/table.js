// A screenful of rows, as a grid that the arrow keys move through.

import { h } from "./dom.js";

/** `pick(row, column)` is called for a click or Enter. With `sortBy`, the headings sort. */
export function table({ columns, numeric, cells }, { label, pick, sort, sortBy, doubtful = [] }) {
  const alignment = (column) => (numeric[column] ? ".numeric" : "");
  const heading = (name, column) => {
    const ariaSort = { [name]: "ascending", [`-${name}`]: "descending" }[sort] ?? "none";
    const next = { none: name, ascending: `-${name}`, descending: null }[ariaSort];
    const content = sortBy ? h("button.link", { title: "Sort", onclick: () => sortBy(next) }, name) : name;
    return h(`th${alignment(column)}`, { ariaSort, scope: "col" }, content);
  };
  const cell = (text, column) =>
    h(
      `td${alignment(column)}${text === null ? ".null" : ""}`,
      { tabIndex: -1 },
      h(text?.length > 24 ? "span.long" : "span", {}, text ?? "null"),
    );
  const body = h(
    "tbody",
    {},
    cells.map((row, index) => h(doubtful[index] ? "tr.doubtful" : "tr", {}, row.map(cell))),
  );
  let current = body.querySelector("td");
  if (current) current.tabIndex = 0;

  function focus(target) {
    if (!target) return;
    current.tabIndex = -1;
    (current = target).tabIndex = 0;
    current.focus();
  }

  body.onclick = ({ target }) => {
    focus(target.closest("td"));
    body.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    current.parentElement.ariaSelected = "true";
    pick(current.parentElement.sectionRowIndex, current.cellIndex);
  };
  body.onkeydown = (event) => {
    const [down, right] =
      {
        ArrowDown: [1, 0],
        ArrowUp: [-1, 0],
        ArrowRight: [0, 1],
        ArrowLeft: [0, -1],
        PageDown: [10, 0],
        PageUp: [-10, 0],
        Home: [-cells.length, 0],
        End: [cells.length, 0],
      }[event.key] ?? [];
    if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) current.click();
    if (down === undefined) return;
    event.preventDefault();
    const row = Math.max(0, Math.min(cells.length - 1, current.parentElement.sectionRowIndex + down));
    focus(body.rows[row].cells[current.cellIndex + right]);
  };
  return h(
    "table",
    { role: "grid", ariaLabel: label },
    h("thead", {}, h("tr", {}, columns.map(heading))),
    body,
  );
}

// What the user has taught: values with their names, and edits of the tree. It emits "taught" on any change.

import { $, alertOf, clipped, empty, fill, h, remover } from "./dom.js";
import { elementsAround, page, refresh, showing, suggestedName, tree } from "./page.js";
import { textOf } from "./preview.js";
import { ask } from "./question.js";
import { emit, on, state } from "./state.js";

const form = $("#lesson");
const isTeaching = () => state.mode === "teach-mode";
const fieldNames = () => [
  ...new Set(state.project.lessons.flatMap(({ records }) => records.flat().map(([name]) => name))),
];
/** The click that the form asks about. */
let offered = null;
/** The earlier row that a click went back to. It keeps its place, so that the fields keep their order. */
let resumed = null;

const rowsHere = () => state.project.lessons.find(({ address }) => address === page?.address)?.records ?? [];
const currentRow = () => (rowsHere().includes(resumed) ? resumed : (rowsHere().at(-1) ?? []));

function lessonHere() {
  const { lessons } = state.project;
  const { address, label } = page;
  if (!lessons.some((lesson) => lesson.address === address))
    lessons.push({ address, label, records: [[]], edits: [] });
  return lessons.find((lesson) => lesson.address === address);
}

function changed() {
  const { project } = state;
  project.lessons = project.lessons.filter(({ records, edits }) => records.flat().length || edits.length);
  draw();
  refresh();
  emit("taught");
}

/** `rank` is the clicked element's place in the page's markup. */
function teach(name, value, rank, inNewRow = false) {
  const { records } = lessonHere();
  if (inNewRow) records.push((resumed = []));
  const row = currentRow();
  // "None here" and a value contradict each other, and the later one stands.
  const kept = row.filter((pair) => pair[0] !== name || (value && pair[1] && pair[1] !== value));
  row.splice(0, row.length, ...kept, [name, value, rank]);
  changed();
}

/** Whether two elements are members of one list, as a card's tags are: each is alone in its item. */
function areInOneList(one, other, record) {
  const [ours, theirs] = [one, other].map(elementsAround);
  const shared = ours.findIndex((outer) => theirs.includes(outer));
  const item = ours[shared - 1];
  const isInline = item !== undefined && ["a", "span"].includes(page.preview[item][1]);
  const holdsOthers = record.some(
    ([name, , rank]) => name !== form.field.value.trim() && elementsAround(page.ranked[rank]).includes(item),
  );
  return (
    item === undefined || (textOf(item) === textOf(one) && !holdsOthers && (isInline || record.length > 1))
  );
}

/** Whether the element stands in another card than the row's values: one that has such values too. */
function isInAnotherCard(element, record) {
  // A `way` leads from an element out to the root. `card` is the ancestor beside the one that holds the row.
  const taught = record.map(([, , rank]) => elementsAround(page.ranked?.[rank])).filter((way) => way.length);
  const own = elementsAround(element);
  const card = own.find((each) =>
    taught.every((way) => way.includes(page.preview[each][0]) && !way.includes(each)),
  );
  const others = new Set(taught.map((way) => way[way.indexOf(page.preview[card]?.[0]) - 1]));
  if (!taught.length || card === undefined || card === element || others.size > 1) return false;
  const kind = (each) => `${page.preview[each][1]}.${page.preview[each][2]?.class?.split(" ")[0]}`;
  const path = (way, top) =>
    way
      .slice(0, way.indexOf(top) + 1)
      .map(kind)
      .join();
  const inCard = new Set();
  for (let each = card + 1; page.preview[each]?.[0] >= card; each++)
    inCard.add(path(elementsAround(each), card));
  const paths = taught.map((way) => path(way, [...others][0]));
  return paths.every((each) => inCard.has(each)) && !paths.includes(path(own, card));
}

/** A repeated name, or a value in another card, may start the next row. Enter takes the likelier answer. */
function drawButtons() {
  const record = currentRow();
  const twin =
    state.project.teachesRows && record.find(([name, value]) => value && name === form.field.value.trim());
  const earlier = twin && page.ranked?.[twin[2]];
  const isList = Boolean(earlier) && areInOneList(earlier, offered.element, record);
  const isElsewhere = state.project.teachesRows && isInAnotherCard(offered.element, record);
  const answers =
    twin || isElsewhere ? ["In a new row", twin ? "Add to the list" : "In this row"] : ["Teach"];
  const button = (text, index) =>
    h(index ? "button" : "button.primary", { value: text === "In a new row" ? "row" : "" }, text);
  fill($("#lesson-buttons"), (isList ? answers.reverse() : answers).map(button));
}

/** A click in the card of an earlier row goes on with that row. */
function resumeRowAround(element) {
  const records = rowsHere();
  const own = elementsAround(element);
  const shared = (rank) => elementsAround(page.ranked?.[rank]).filter((outer) => own.includes(outer)).length;
  const nearness = records.map((record) => Math.max(0, ...record.map(([, , rank]) => shared(rank))));
  const nearest = nearness.lastIndexOf(Math.max(...nearness));
  const current = nearness[records.indexOf(currentRow())];
  if (current && current < nearness[nearest]) resumed = records[nearest];
}

function offer(picked) {
  const { node, element, selected, link, wantsAddress, inTree } = picked;
  const { objects } = page;
  const image = objects
    .lineage(node)
    .find((outer) => objects.kind(outer) === "link" && objects.own(outer - 1) === "Image");
  const holder = element ?? page.origins?.[node];
  offered = {
    picked,
    element: (wantsAddress && elementsAround(holder).find((outer) => outer in page.links)) || holder,
  };
  resumeRowAround(offered.element);
  form.hidden = false;
  form.field.value = suggestedName(picked);
  form.text.value = wantsAddress ? link : selected || (image ? objects.own(image) : objects.text(node));
  form.address.hidden = !link || Boolean(wantsAddress);
  fill(
    $("#field-names"),
    fieldNames().map((value) => h("option", { value })),
  );
  drawButtons();
  // The tree keeps its keys, F2 and Delete among them, until a name is typed.
  if (!inTree) startNaming();
}

function startNaming() {
  form.field.focus();
  form.field.select();
}

function closeOffer() {
  form.hidden = true;
  if (offered.picked.inTree) $("#tree").focus();
}

async function edit(method) {
  if (!page || tree.current === null) return alertOf(new Error(`Choose a line of the tree to ${method}.`));
  const { objects } = page;
  const node = objects.editable(tree.current);
  const isNamed = objects.kind(node) === "attributed";
  const name = clipped(objects.text(isNamed ? node + 1 : node), 60);
  if (method === "rename" && !isNamed)
    return alertOf(new Error("Only an attribute can be renamed. To name a value, click it."));
  const more =
    method === "rename" ? [await ask({ title: `Rename ${name} to`, value: name, action: "Rename" })] : [];
  if (more[0] === null || more[0] === name) return;
  lessonHere().edits.push({
    edit: [method, objects.place(node), ...more],
    text: [method, name, ...more.map((to) => `to ${to}`)].join(" "),
  });
  form.hidden = true;
  changed();
}

function entry(content, name, remove) {
  return h("div.entry", {}, h("code", {}, content), remove && remover(name, () => (remove(), changed())));
}

function group(lesson) {
  const { records, edits } = lesson;
  const pair =
    (record) =>
    ([name, value], index) => {
      const content = [
        h("span.keyword", {}, name),
        h("span.sign", {}, " => "),
        value || h("i.note", {}, "none here"),
      ];
      return entry(content, name, () => record.splice(index, 1));
    };
  const row = (record, index) => [
    state.project.teachesRows &&
      h("p.note", {}, `Row ${index + 1}${record.length ? "" : ": click its values"}`),
    record.map(pair(record)),
  ];
  // An edit's place counts on those before it, so they are undone from the last.
  const undoable = ({ text }, index) => entry(text, text, index === edits.length - 1 && (() => edits.pop()));
  const title = h("button.link", { onclick: () => showing(lesson.address).catch(alertOf) }, lesson.label);
  return h("div.group", {}, h("h3", {}, title), records.map(row), edits.map(undoable));
}

function draw() {
  const { lessons, teachesRows } = state.project;
  const here = currentRow();
  const lacking = page ? fieldNames().filter((name) => !here.some((pair) => pair[0] === name)) : [];
  const none = (name) => [
    " ",
    h("button", { ariaLabel: `No ${name} here`, onclick: () => teach(name, "") }, name),
  ];
  $("#teach-kind").value = teachesRows ? "rows" : "page";
  $("#next-row").hidden = !teachesRows;
  $("#next-row").disabled = !here.length;
  $("#forget").disabled = !lessons.length;
  fill(
    $("#lessons"),
    lessons.map(group),
    !lessons.length &&
      form.hidden &&
      empty(
        "Click a value and give it a name, or rename and delete in the tree. The other pages then show what they give.",
      ),
    lacking.length > 0 &&
      h(
        "p.note",
        {},
        `To correct this ${teachesRows ? "row" : "page"}, click the right value. Or say that it has no`,
        lacking.map(none),
      ),
  );
}

form.onsubmit = (event) => {
  event.preventDefault();
  closeOffer();
  const rank = Object.keys(page.ranked ?? {}).find((each) => page.ranked[each] === offered.element);
  teach(
    form.field.value.trim(),
    form.text.value.trim(),
    Number(rank) || null,
    event.submitter?.value === "row",
  );
};
form.field.oninput = drawButtons;
form.address.onclick = () => offer({ ...offered.picked, wantsAddress: true, inTree: false });
form.addEventListener("keydown", ({ key }) => key === "Escape" && closeOffer());
$("#teach-kind").onchange = ({ target }) => {
  state.project.teachesRows = target.value === "rows";
  for (const lesson of state.project.lessons) lesson.records = [lesson.records.flat()];
  changed();
};
$("#next-row").onclick = () => {
  lessonHere().records.push((resumed = []));
  draw();
};
$("#forget").onclick = () => {
  if (!confirm("Forget all lessons?")) return;
  state.project.lessons = [];
  changed();
};
$("#rename").onclick = () => edit("rename");
$("#delete").onclick = () => edit("delete");
$("#tree").addEventListener("keydown", ({ key, ctrlKey, altKey, metaKey }) => {
  const method = { F2: "rename", Delete: "delete", Backspace: "delete" }[key];
  if (method && isTeaching()) edit(method);
  else if (!form.hidden && key.length === 1 && !ctrlKey && !altKey && !metaKey) startNaming();
});
on("pick", (picked) => {
  if (!isTeaching()) return;
  const isAgain = !form.hidden && picked.inTree && offered.picked.node === picked.node;
  isAgain ? startNaming() : offer(picked);
  draw();
});
on("page", () => {
  form.hidden = true;
  draw();
});

// The page beside its tree: choosing one, and pointing from either to the other.
// A page knows the clicks on links that it was reached `via`.
// It emits "page" once one is open, "pick" for a click, and "follow" for a link that is to be followed.

import { latestOnly } from "./api.js";
import { $, alertOf, fill, h, number, withoutSharedFolder } from "./dom.js";
import { Objects, identifier } from "./objects.js";
import * as preview from "./preview.js";
import { emit, on, state } from "./state.js";
import { Tree } from "./tree.js";

export let page = null;
let listed = { pages: [], count: 0 };
let trail = [];
let pointed = null;
const callForPage = latestOnly();
const callForList = latestOnly();

export const tree = new Tree($("#tree"), {
  point: (node) => preview.mark("pointed", spotsOf(node === null ? [] : [node]), true),
  pick: (clicked, wantsAddress) => {
    const node = isLabel(clicked) ? page.objects.end(clicked) : clicked;
    const link = urlOf(page.objects.linkAround(node));
    pick({ node, link, wantsAddress: wantsAddress && Boolean(link), inTree: true });
  },
  follow: (node) => emit("follow", { node, link: urlOf(node) }),
});

const urlOf = (link) => (link === undefined ? undefined : page.objects.own(link));

/** The element and those around it, from the inside out. */
export function elementsAround(element) {
  const found = [];
  for (; element >= 0; element = page.preview[element][0]) found.push(element);
  return found;
}

const tagOf = (element) => page.preview[element][1];
const isHeading = (node) =>
  page.origins && elementsAround(page.origins[node]).some((each) => /^h\d$/.test(tagOf(each)));

/** Bold words that open a named card, or one of several like blocks. A true label's value can still be clicked itself. */
function opensCard(node) {
  const [own, outer] = page.origins ? elementsAround(page.origins[node]) : [];
  if (!outer || /^(td|th|dt|label)$/.test(tagOf(own)) || !/^(div|li|article)$/.test(tagOf(outer))) return false;
  const kindOf = ([parent, tag, attributes]) => [parent, tag, attributes?.class].join();
  const [name, card] = [own, outer].map((each) => page.preview[each][2].class);
  if (name && card) return !/label|lbl|key/i.test(name);
  return page.preview.filter((other) => kindOf(other) === kindOf(page.preview[outer])).length > 2;
}

/** A click on a label means its value. A heading, such as a card's title, is a value itself. */
function isLabel(node) {
  const { objects } = page;
  const outer = objects.parents[node];
  if (objects.kind(outer) !== "attributed" || node !== outer + 1 || objects.kind(node) === "link")
    return false;
  return objects.own(outer) !== "heading" || !(isHeading(node) || opensCard(node));
}

/** What is nowhere on the page, such as a name that an edit gave, has the page itself as its origin. */
function spotsOf(nodes) {
  const textOf = (node) => (page.objects.kind(node) === "text" ? page.objects.own(node) : "");
  const elementOf = (node) => page.origins[node] || page.origins[page.objects.innermostValue(node)];
  return page?.origins ? nodes.filter(elementOf).map((node) => [elementOf(node), textOf(node)]) : [];
}

/** The nodes that come from the element, or else from inside it, as a cell's link does. */
function nodesFrom(element) {
  if (page.nodesOf.has(element) || !page.origins) return page.nodesOf.get(element) ?? [];
  let end = element + 1;
  while (page.preview[end]?.[0] >= element) end++;
  return [...page.origins.keys()].filter((node) => element < page.origins[node] && page.origins[node] < end);
}

/** The object that a reader would mean by this spot of the page. */
function nodeAt({ elements, text }) {
  const { objects } = page;
  let nodes = [];
  for (const element of elements) if (!nodes.length) nodes = nodesFrom(element);
  const isThere = (own) => own && (text.includes(own) || own.includes(text));
  const texts = text
    ? nodes.filter((node) => objects.kind(node) === "text" && isThere(objects.own(node)))
    : [];
  const closeness = (node) => -Math.abs(objects.own(node).length - text.length);
  // The blank space of an element that holds several objects side by side means none of them.
  const whole = nodes.every((node) => node < objects.end(nodes[0])) ? nodes[0] : null;
  return (texts.sort((a, b) => closeness(b) - closeness(a))[0] ?? whole) || null;
}

/**
 * Whether no sibling is bare text or has the same tag, as in `<b>Mug</b> <i>6</i>`. Never in a cell.
 * Worded spans with no space between them stand apart too, since only a style sheet can make them readable.
 */
function standsApart(element) {
  const [outer, tag] = page.preview[element];
  const beside = page.preview.filter(([parent], other) => parent === outer && other !== element);
  const isInWhole = elementsAround(element).some((each) => /^(td|th|h\d)$/.test(tagOf(each)));
  const abut = beside.every(([, , attributes]) => attributes) && /\p{L}{2}/u.test(preview.textOf(outer));
  const differs = ([, name, attributes]) => (attributes ? name !== tag : !name.trim());
  return !isInWhole && (abut || beside.every(differs));
}

/** A currency's sign, or some of an amount's digits, which shops set in elements of their own. */
function isPieceOfAmount(element) {
  const isAmount = /^(\p{Sc} ?\d[\d.,' ]*|\d[\d.,' ]*\p{Sc})$/u;
  const [own, ...outer] = elementsAround(element).slice(0, 3).map(preview.textOf);
  return /^\p{Sc}$/u.test(own) || outer.some((text) => text !== own && isAmount.test(text));
}

/** An element that the page's author has named or set apart, if it holds only a part of the node's text. */
function partAt(spot, node) {
  if (page.objects.kind(node) !== "text") return undefined;
  const inner = spot.elements.slice(0, Math.max(0, spot.elements.indexOf(page.origins[node])));
  const isPart = (text) => text && text !== page.objects.own(node) && page.objects.own(node).includes(text);
  const isNamed = (each) =>
    ["class", "itemprop", "data-part"].some((name) => page.preview[each][2][name]) || tagOf(each) === "time";
  const parts = inner.filter((element) => isPart(preview.textOf(element)) && !isPieceOfAmount(element));
  return parts.find(isNamed) ?? parts.findLast(standsApart);
}

export function choose(nodes, element) {
  tree.mark("chosen", nodes, true);
  preview.mark("chosen", element ? [[element]] : spotsOf(nodes), true);
}

/** From the value's label, or else from what the page's author calls its element. */
export function suggestedName({ node, element, wantsAddress }) {
  if (wantsAddress) return "Address";
  const [, tag, attributes] = page.preview?.[element ?? page.origins[node]] ?? [];
  const named = [
    attributes?.itemprop,
    attributes?.class?.match(/^[a-z_-]{3,20}(?=\d?(\s|$))/i)?.[0],
    /^(a|h\d)$/.test(tag) && "Name",
  ];
  const label = element === undefined && page.objects.suggestedName(node, isLabel);
  return label || identifier(named.find(Boolean) ?? "");
}

/** A click as the server takes it. With its address and text, it can be found again on a page that is read anew. */
export function clickOn({ node, element, wantsAddress }) {
  const { key, address, objects } = page;
  return {
    page: key,
    address,
    node,
    text: objects.own(node),
    element,
    takes_address: wantsAddress || undefined,
  };
}

const placeOf = ({ address, node, element, takes_address }) => [address, node, element, takes_address].join();
export const isSameClick = (one, other) => placeOf(one) === placeOf(other);

export function chooseElement(element) {
  const node = element && nodeAt({ elements: elementsAround(element), text: preview.textOf(element) });
  choose(node ? [node] : [], element);
}

function pick(details) {
  choose([details.node], details.element);
  emit("pick", details);
}

function pointOnPage(spot) {
  const node = spot && page ? nodeAt(spot) : null;
  const element = node && partAt(spot, node);
  if (pointed === `${node} ${element}`) return;
  pointed = `${node} ${element}`;
  const nodes = node === null ? [] : [node];
  tree.mark("pointed", nodes, true);
  preview.mark("pointed", element ? [[element]] : spotsOf(nodes));
}

function pickOnPage(spot) {
  if (spot.field && state.mode === "map-mode") return emit("field", spot.field);
  let node = page && nodeAt(spot);
  if (!node) return;
  const link = spot.elements.map((element) => page.links[element]).find(Boolean);
  if (link && spot.follows) return emit("follow", { node, link });
  if (link && spot.wantsAddress) return pick({ node, link, wantsAddress: true });
  const element = partAt(spot, node);
  if (element) return pick({ node, element, link, selected: spot.selected || preview.textOf(element) });
  const value = isLabel(node) && page.objects.end(node);
  if (value && page.objects.kind(value) === "text" && !spot.selected) node = value;
  pick({ node: page.objects.innermostValue(node), link, selected: spot.selected });
}

/** What decides how a page is read. Lessons are given on the page as it is, with only their own edits. */
function readingOf(address) {
  const { wrappers, lessons } = state.project;
  if (state.mode !== "teach-mode") return { wrappers: [...wrappers], edits: [] };
  const edits = lessons.find((lesson) => lesson.address === address)?.edits ?? [];
  return { wrappers: [], edits: edits.map(({ edit }) => edit) };
}

/** Throws if it cannot be opened, and then the page before stays. */
export async function open(address, { linkedFrom = "", isNewStep = true, via = [], run } = {}) {
  const reading = readingOf(address);
  $("#stage").classList.add("loading");
  try {
    const opened = await callForPage("open_page", {
      address,
      sources: state.project.sources,
      linked_from: linkedFrom,
      run,
      ...reading,
    });
    if (page && isNewStep && page.address !== opened.address) trail.push(state.project.place);
    state.project.place = { address: opened.address, via };
    show({ ...opened, via, reading: JSON.stringify(reading) });
    alertOf(null);
  } catch (error) {
    if (!error.cancelled) showPlace();
    throw error;
  }
}

const reopen = ({ address, via }) => open(address, { via, isNewStep: false });

export const pageCount = () => listed.count;
export const showing = async (address, run) => page?.address === address || open(address, { run });

/** Reads the page again if wrappers or edits have changed. */
export async function refresh() {
  if (!page || page.reading === JSON.stringify(readingOf(page.address))) return;
  const { current } = tree;
  await open(page.address, { via: page.via }).catch(alertOf);
  if (current !== null) choose([Math.min(current, page.tree.length - 1)]);
}

function show(opened) {
  const isAnother = page?.address !== opened?.address || !opened;
  page = opened;
  pointed = null;
  if (page) {
    page.objects = new Objects(page.tree);
    page.nodesOf = Map.groupBy(page.origins?.keys() ?? [], (node) => page.origins[node]);
  }
  $("#no-page").hidden = Boolean(page);
  $("#preview").style.visibility = page ? "" : "hidden";
  const { scrollX, scrollY } = $("#preview").contentWindow;
  preview.show(page ?? {});
  if (!isAnother) $("#preview").contentWindow.scrollTo(scrollX, scrollY);
  tree.show(page?.objects);
  showPlace();
  emit("page");
}

function showPlace() {
  const index = listed.pages.findIndex(({ address }) => address === page?.address);
  const choices = page && index < 0 ? [page, ...listed.pages] : listed.pages;
  const labels = withoutSharedFolder(
    choices.map(({ label }) => label),
    50,
  );
  fill(
    $("#page-list"),
    choices.map(({ address }, index) => h("option", { value: address }, labels[index])),
  );
  Object.assign($("#page-list"), { value: page?.address, title: page?.label ?? "" });
  $("#page-count").textContent =
    index >= 0 ? `${number(index + 1)} / ${number(listed.count)}` : page && "linked";
  $("#page-back").disabled = !trail.length;
  $("#page-previous").disabled = $("#page-next").disabled = !listed.count;
  $("#stage").classList.remove("loading");
}

export function turn(step) {
  const index = listed.pages.findIndex(({ address }) => address === page?.address);
  if (listed.count) open(listed.pages.at((index + step) % listed.pages.length).address).catch(alertOf);
}

/** Lists the pages, and opens the last one open, or else the first new one. Throws for a bad source. */
export async function listPages({ afresh = false } = {}) {
  if (afresh) {
    callForPage.drop();
    [listed, trail] = [{ pages: [], count: 0 }, []];
    show(null);
  }
  const before = new Set(listed.pages.map(({ address }) => address));
  listed = await callForList("list_pages", { sources: state.project.sources });
  const { place } = state.project;
  if (
    afresh &&
    place &&
    (await reopen(place).then(
      () => true,
      (error) => error.cancelled,
    ))
  )
    return;
  const isKept = listed.pages.some(({ address }) => address === page?.address);
  const next = listed.pages.find(({ address }) => !before.has(address)) ?? (isKept ? null : listed.pages[0]);
  if (next) await open(next.address).catch(alertOf);
  else isKept ? showPlace() : show(null);
}

export async function startPages() {
  await preview.ready;
  preview.listen({ point: pointOnPage, pick: pickOnPage });
  $("#page-list").onchange = ({ target }) => open(target.value).catch(alertOf);
  $("#page-back").onclick = () => reopen(trail.pop()).catch(alertOf);
  $("#page-previous").onclick = () => turn(-1);
  $("#page-next").onclick = () => turn(1);
  on("follow", ({ node, link }) => {
    if (state.mode === "map-mode") return;
    open(link, { linkedFrom: page.address, via: [...page.via, clickOn({ node })] }).catch(alertOf);
  });
}

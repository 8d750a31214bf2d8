// Recording a site map from what the user does. It emits "recorded" on any change.
//
// A map has `kinds` of page and `edges`, which refer to kinds by `id`. A kind knows the `addresses` that were
// seen to be of it, so the open page tells where the recording stands. Its clicks, on whichever of those
// pages, are written as patterns together, and again whenever one comes or goes.

import { call } from "./api.js";
import { unused } from "./dom.js";
import { identifier } from "./objects.js";
import { clickOn, isSameClick, open, page } from "./page.js";
import { emit, state, surroundings } from "./state.js";

const MOST_UNDOS = 30;
/** What was typed into password fields, for the first query. */
export const secrets = {};

const edges = () => state.project.map?.edges ?? [];
const picksOf = (kind) => kind?.fields[0]?.picks ?? [];
const kindAt = (address) => state.project.map?.kinds.find(({ addresses }) => addresses.includes(address));
const inputsOf = ({ form }) =>
  Object.values(form ?? {}).flatMap((value) => /^\$([\p{L}\p{N}_]+)$/u.exec(value)?.[1] ?? []);
const fieldsOf = (kinds) => kinds.flatMap(picksOf).map(({ name }) => name);

export const canUndo = () => state.project.undoable.length > 0;
export const kindHere = () => kindAt(page?.address);

/** One name is one value throughout a map, so a new field must not share one. */
export const takenNames = () => [
  "To",
  ...edges().flatMap(inputsOf),
  ...fieldsOf(state.project.map?.kinds ?? []),
];

const followsInput = ({ from, ...edge }, seen = []) =>
  inputsOf(edge).length > 0 ||
  (!edge.clicked &&
    !seen.includes(from) &&
    edges().some((each) => each.to === from && followsInput(each, [...seen, from])));

/** The pages known to be of this kind. After a search or a login, one may have one row where the next has many. */
export function surroundingsOf(kind) {
  const arrivals = edges().filter(({ to }) => to === kind?.id);
  const alike = [...(kind?.addresses ?? []), ...arrivals.flatMap(({ leadsTo }) => leadsTo ?? [])];
  const isSearched = arrivals.some((edge) => followsInput(edge));
  return surroundings([...new Set(alike)], isSearched);
}

/** `change` edits the map in place. `address` is where an undo returns to. */
export function record(change, address = page?.address) {
  const { project } = state;
  project.undoable = [...project.undoable, { map: structuredClone(project.map), address }].slice(-MOST_UNDOS);
  const map = (project.map ??= { name: "site", kinds: [], edges: [], samples: {} });
  change(map);
  dropUnreached(map);
  emit("recorded");
}

export async function undo() {
  const { map, address } = state.project.undoable.pop();
  state.project.map = map;
  emit("recorded");
  if (address && address !== page?.address) await open(address);
}

function dropUnreached(map) {
  const reached = new Set(map.kinds.filter(({ url }) => url).map(({ id }) => id));
  for (const id of reached) for (const edge of map.edges) if (edge.from === id) reached.add(edge.to);
  map.kinds = map.kinds.filter(({ id }) => reached.has(id));
  map.edges = map.edges.filter(({ from }) => reached.has(from));
}

function newKind(map, name, address) {
  const free = unused(
    name.toLowerCase(),
    map.kinds.map((kind) => kind.name),
  );
  const kind = { id: crypto.randomUUID(), name: free, addresses: [address], fields: [] };
  map.kinds.push(kind);
  return kind;
}

/** The kind of this page. One that the map does not know becomes a way in. */
const kindOf = (map, address) =>
  kindAt(address) ?? Object.assign(newKind(map, "home", address), { url: address });

function checkStart() {
  if (page.isReply && !kindHere())
    throw new Error(
      "This page is the reply to a form, so a map cannot start here. Go back, and send the form again.",
    );
}

export async function startHere() {
  checkStart();
  record((map) => kindOf(map, page.address));
}

function addEdge(map, from, edge, name, isPaging) {
  const source = kindOf(map, from);
  const way = (each) => JSON.stringify([each.link, each.form, each.button]);
  const twin = map.edges.find((each) => each.from === source.id && way(each) === way(edge));
  const target =
    map.kinds.find(({ id }) => id === twin?.to) ??
    (isPaging ? source : kindHere()) ??
    newKind(map, name, page.address);
  if (!kindHere()) target.addresses.push(page.address);
  if (!twin) map.edges.push({ ...edge, from: source.id, to: target.id });
}

const linkPatterns = ({ page, address, node }, picks, kind) =>
  call("link_patterns", { page, address, node, picks, around: surroundingsOf(kind) });

export async function followLink({ node, link }) {
  checkStart();
  const { address, objects } = page;
  const clicked = clickOn({ node });
  const found = await linkPatterns(clicked, picksOf(kindHere()), kindHere());
  const { choices, isPaging, isOneOfMany, leadsTo, warning } = found;
  await open(link, { linkedFrom: address });
  const name = isOneOfMany ? "item" : identifier(objects.text(node)) || "page";
  const edge = { link: choices[0].text, choices, warning, leadsTo, clicked: isOneOfMany && clicked };
  record((map) => addEdge(map, address, edge, name, isPaging), address);
}

/** Sending a form again from its own reply, as after a mistyped password, corrects that step and adds none. */
function stepRepeatedBy(edge, from) {
  const keys = ({ form }) => String(Object.keys(form ?? {}).sort());
  const isSame = (each) =>
    edge.logsIn ? each.logsIn === edge.logsIn : keys(edge) && keys(each) === keys(edge);
  return edges().find((each) => each.to === kindAt(from)?.id && isSame(each));
}

export async function sendForm(answers, button) {
  checkStart();
  const { key, address } = page;
  const byKey = (value) => Object.fromEntries(answers.map((answer) => [answer.key, value(answer)]));
  const reply = await call("submit", { page: key, fields: byKey(({ value }) => value), button });
  await open(reply, { linkedFrom: address });
  const literal = (value) => (Array.isArray(value) ? value.map(literal) : value.split("$").join("$$"));
  const taken = fieldsOf(state.project.map?.kinds ?? []);
  for (const answer of answers.filter(({ input }) => input))
    taken.push((answer.input = unused(answer.input, taken)));
  const form = byKey(({ input, value }) => (input ? `$${input}` : literal(value)));
  const edge = { form, button, logsIn: answers.find(({ isSecret }) => isSecret)?.key };
  const repeated = stepRepeatedBy(edge, address);
  record((map) => {
    for (const { input, value, isSecret } of answers)
      if (input) (isSecret ? secrets : map.samples)[input] = value;
    if (!repeated) return addEdge(map, address, edge, "results");
    const kind = kindAt(address);
    Object.assign(repeated, edge);
    kind.addresses = [...new Set([page.address, ...(edge.logsIn ? [] : kind.addresses)])];
  }, address);
}

/** Makes these the clicks of a kind. A link that is followed from every row brings its own row's values along. */
async function setPicks(address, picks) {
  const known = kindAt(address);
  const reply =
    picks.length && (await call("patterns", { page: picks[0].page, picks, around: surroundingsOf(known) }));
  const fromRows = edges().filter(({ from, clicked }) => from === known?.id && clicked);
  const links = await Promise.all(fromRows.map(({ clicked }) => linkPatterns(clicked, picks, known)));
  record((map) => {
    links.forEach(({ choices, warning }, index) =>
      Object.assign(fromRows[index], { link: choices[0].text, choices, warning }),
    );
    const chosen = new Map(known?.fields[0]?.patterns.map(({ names, chosen }) => [String(names), chosen]));
    const patterns =
      reply && reply.patterns.map((each) => ({ ...each, chosen: chosen.get(String(each.names)) }));
    kindOf(map, address).fields = reply
      ? [{ picks, patterns, forms: reply.forms, lacking: reply.lacking, warning: reply.warning }]
      : [];
  });
}

/** Offering a place again renames its field, and offering a name again moves it. */
export function offerField(picked, name) {
  checkStart();
  const click = clickOn(picked);
  if (takenNames().includes(name) && !fieldsOf([kindHere()]).includes(name))
    throw new Error(`The map already has ${name}, and both would have to be equal. Choose another name.`);
  const others = picksOf(kindHere()).filter((pick) => !isSameClick(pick, click) && pick.name !== name);
  return setPicks(page.address, [...others, { ...click, name }]);
}

export const removeField = (kind, name) =>
  setPicks(
    kind.addresses[0],
    picksOf(kind).filter((pick) => pick.name !== name),
  );

/** If the open page was behind this step, the recording goes on from the page before it. */
export async function removeEdge(edge) {
  const wasInMap = Boolean(kindHere());
  record((map) => map.edges.splice(map.edges.indexOf(edge), 1));
  if (wasInMap && !kindHere())
    await open(state.project.map.kinds.find(({ id }) => id === edge.from).addresses[0]);
}

export function retarget(edge, id) {
  record((map) => {
    const [old, target] = [edge.to, id].map((wanted) => map.kinds.find((kind) => kind.id === wanted));
    edge.to = id;
    dropUnreached(map);
    if (!map.kinds.includes(old)) target.addresses.push(...old.addresses);
  });
}

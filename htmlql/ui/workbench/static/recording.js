// Recording a site map from what the user does. It emits "recorded" on any change.
//
// A map has `kinds` of page and `edges`, which refer to kinds by `id`. A kind knows the `addresses` that were
// seen to be of it, so the open page tells where the recording stands.

import { call } from "./api.js";
import { unused } from "./dom.js";
import { identifier } from "./objects.js";
import { open, page } from "./page.js";
import { emit, on, state } from "./state.js";

let history = [];
/** What was typed into password fields, for the first query. */
export const secrets = {};

export const canUndo = () => history.length > 0;
const picksHere = () => kindHere()?.fields.find(({ address }) => address === page.address)?.picks ?? [];
export const kindHere = () =>
  state.project.map?.kinds.find(({ addresses }) => addresses.includes(page?.address));

/** `change` edits the map in place. `address` is where an undo returns to. */
export function record(change, address = page?.address) {
  history.push({ map: structuredClone(state.project.map), address });
  const map = (state.project.map ??= { name: "site", kinds: [], edges: [], samples: {} });
  change(map);
  dropUnreached(map);
  emit("recorded");
}

export async function undo() {
  const { map, address } = history.pop();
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
function kindOf(map, address) {
  const known = map.kinds.find(({ addresses }) => addresses.includes(address));
  return known ?? Object.assign(newKind(map, "home", address), { url: address });
}

export const startHere = () => record((map) => kindOf(map, page.address));

function addEdge(from, edge, name, isPaging) {
  record((map) => {
    const source = kindOf(map, from);
    const way = (each) => JSON.stringify([each.link, each.form, each.button]);
    const twin = map.edges.find((each) => each.from === source.id && way(each) === way(edge));
    const target =
      map.kinds.find(({ id }) => id === twin?.to) ??
      (isPaging ? source : map.kinds.find(({ addresses }) => addresses.includes(page.address))) ??
      newKind(map, name, page.address);
    if (!kindHere()) target.addresses.push(page.address);
    if (!twin) map.edges.push({ ...edge, from: source.id, to: target.id });
  }, from);
}

export async function followLink({ node, link }) {
  const { key, address, objects } = page;
  const { choices, isPaging, isOneOfMany, warning } = await call("link_patterns", {
    page: key,
    node,
    picks: picksHere(),
  });
  await open(link, { linkedFrom: address });
  const name = isOneOfMany ? "item" : identifier(objects.text(node)) || "page";
  addEdge(
    address,
    { link: choices[0].text, choices, warning, clicked: isOneOfMany && { address, node } },
    name,
    isPaging,
  );
}

export async function sendForm(answers, button) {
  const { key, address } = page;
  const byKey = (value) => Object.fromEntries(answers.map((answer) => [answer.key, value(answer)]));
  await open(await call("submit", { page: key, fields: byKey(({ value }) => value), button }), {
    linkedFrom: address,
  });
  const literal = (value) => (Array.isArray(value) ? value.map(literal) : value.split("$").join("$$"));
  const inputs = [];
  for (const answer of answers.filter(({ input }) => input))
    inputs.push((answer.input = unused(answer.input, inputs)));
  addEdge(
    address,
    { form: byKey(({ input, value }) => (input ? `$${input}` : literal(value))), button },
    "results",
  );
  for (const { input, value, isSecret } of answers)
    if (input) (isSecret ? secrets : state.project.map.samples)[input] = value;
  emit("recorded");
}

/** The values that were clicked on one page are matched together, so that those of one row stay together. */
export async function offerField({ node, element }, name) {
  const { key, address } = page;
  const picks = [
    ...picksHere().filter((pick) => (pick.node !== node || pick.element !== element) && pick.name !== name),
    { node, element, name },
  ];
  const { patterns, warning } = await call("patterns", { page: key, picks });
  // A link that is followed from every row has to bring its own row's values along.
  const fromRows = state.project.map?.edges.filter(({ clicked }) => clicked?.address === address) ?? [];
  const links = await Promise.all(
    fromRows.map(({ clicked }) => call("link_patterns", { page: key, node: clicked.node, picks })),
  );
  record((map) => {
    const kind = kindOf(map, address);
    links.forEach(({ choices, warning }, index) =>
      Object.assign(fromRows[index], { link: choices[0].text, choices, warning }),
    );
    kind.fields = [
      ...kind.fields.filter((each) => each.address !== address),
      { address, picks, patterns, warning },
    ];
  });
}

export function retarget(edge, id) {
  record((map) => {
    const [old, target] = [edge.to, id].map((wanted) => map.kinds.find((kind) => kind.id === wanted));
    edge.to = id;
    dropUnreached(map);
    if (!map.kinds.includes(old)) target.addresses.push(...old.addresses);
  });
}

on("project", () => (history = []));

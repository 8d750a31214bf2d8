// Map mode: the recording as it can be edited, its graph and its file, saving it and querying it.

import { latestOnly } from "./api.js";
import { $, alertOf, counted, empty, fill, h, message, remover, unused } from "./dom.js";
import { edit } from "./editor.js";
import { Fit, gapsIn } from "./fit.js";
import { formsPanel, showForms } from "./forms.js";
import { tabs } from "./frame.js";
import { listing } from "./highlight.js";
import { identifier } from "./objects.js";
import { open, page, showing, suggestedName } from "./page.js";
import { run } from "./query.js";
import { ask, save } from "./question.js";
import {
  canUndo,
  followLink,
  kindHere,
  offerField,
  record,
  removeEdge,
  removeField,
  retarget,
  secrets,
  sendForm,
  startHere,
  surroundingsOf,
  takenNames,
  undo,
} from "./recording.js";
import { attach } from "./sources.js";
import { emit, on, state } from "./state.js";

const callToDraw = latestOnly();
const isMapping = () => state.mode === "map-mode";
const steps = h("div");
const fit = new Fit();
let drawn = null;

tabs($("#map-outputs"));
fill($("#recording"), formsPanel, steps);
$("#map-messages").before(fit.element);

function edgeEntry(edge, map) {
  const link = ({ text, matches }) =>
    h("option", { value: text, selected: text === edge.link }, `${counted(matches, "link")}: ${text}`);
  const how = edge.choices
    ? h(
        "select.grow",
        { ariaLabel: "Links to follow", onchange: ({ target }) => record(() => (edge.link = target.value)) },
        edge.choices.map(link),
      )
    : h(
        "code.grow",
        {},
        Object.entries(edge.form)
          .map(([field, value]) => `${field} = ${value}`)
          .join(", ") || edge.button,
      );
  const kinds = map.kinds.map(({ id, name }) => h("option", { value: id, selected: id === edge.to }, name));
  const to = h(
    "select",
    { ariaLabel: "Leads to", onchange: ({ target }) => retarget(edge, target.value) },
    kinds,
  );
  const remove = () => removeEdge(edge).catch(alertOf);
  return h(
    "div.entry",
    {},
    h("span.note", {}, edge.choices ? "follow" : "send"),
    how,
    "→",
    to,
    remover("this step", remove),
  );
}

function patternEntry(pattern, kind) {
  const option = ({ text, matches }, value) =>
    h(
      "option",
      { value, selected: value === (pattern.chosen ?? 0) },
      `${counted(matches, "match", "matches")}: ${text}`,
    );
  const onchange = ({ target }) => record(() => (pattern.chosen = Number(target.value)));
  const chip = (name) =>
    h(
      "span.chip",
      {},
      name,
      remover(name, () => removeField(kind, name).catch(alertOf)),
    );
  return h(
    "div.entry",
    {},
    h("span.note", {}, "offers"),
    pattern.names.map(chip),
    h("select.grow", { ariaLabel: "Pattern", onchange }, pattern.choices.map(option)),
  );
}

function kindGroup(kind, map) {
  const rename = ({ target }) =>
    record(() => {
      kind.name = unused(
        target.value.trim() || "page",
        map.kinds.filter((other) => other !== kind).map(({ name }) => name),
      );
    });
  const go = h("button.link", { onclick: () => showing(kind.addresses[0]).catch(alertOf) }, "go there");
  const name = h("input", {
    value: kind.name,
    ariaLabel: "Kind of page",
    onchange: rename,
    spellcheck: false,
  });
  return h(
    kind === kindHere() ? "div.kind.current" : "div.kind",
    {},
    h("div.entry", {}, name, kind === kindHere() ? h("span.note", {}, "you are here") : go),
    kind.fields.map(({ patterns }) => patterns.map((pattern) => patternEntry(pattern, kind))),
    gapsIn(kind.fields[0]?.lacking).map((text) => h("div.entry.note", {}, text)),
    map.edges.filter(({ from }) => from === kind.id).map((edge) => edgeEntry(edge, map)),
  );
}

function drawSteps() {
  const { map } = state.project;
  const controls = () => [...steps.querySelectorAll("input, select, button")];
  const focused = controls().indexOf(document.activeElement);
  if (document.activeElement !== $("#map-name")) $("#map-name").value = map?.name ?? "site";
  $("#map-undo").disabled = !canUndo();
  $("#map-start").disabled = !page || Boolean(kindHere());
  const advice =
    "Start on this page: click a link, or send a form. Each step is recorded. Click a value to offer it to queries.";
  fill(steps, map?.kinds.length ? map.kinds.map((kind) => kindGroup(kind, map)) : empty(advice));
  if (focused >= 0) controls()[focused]?.focus();
}

/** As an image, in which nothing can run. It shrinks to fit, as long as it stays readable. */
function picture({ svg, description }) {
  const onload = ({ target }) =>
    (target.style.zoom = Math.max(0.75, Math.min(1, $("#graph").clientHeight / target.naturalHeight)));
  return h("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: description, onload });
}

function showFit() {
  const kind = kindHere();
  const patterns = kind?.fields[0]?.patterns;
  if (!patterns || !isMapping()) return fit.clear();
  const written = patterns.map(({ names, isInRows, choices, chosen }) => ({
    names,
    isInRows,
    text: choices[chosen ?? 0].text,
  }));
  fit.show({ page: page.key, written, around: surroundingsOf(kind) }, async (address) => {
    if (!kind.addresses.includes(address)) kind.addresses.push(address);
    await open(address);
  });
}

async function drawMap() {
  const { map, params } = state.project;
  let error = null;
  $("#save-map").disabled = $("#query-map").disabled = true;
  try {
    drawn = map?.kinds.length ? await callToDraw("draw_map", { recorded: map, params }) : callToDraw.drop();
  } catch (fault) {
    if (fault.cancelled) return;
    [drawn, error] = [null, fault];
  }
  const warnings = map && [
    ...new Set(
      [...map.kinds.flatMap(({ fields }) => fields), ...map.edges].flatMap(({ warning }) => warning ?? []),
    ),
  ];
  $("#save-map").disabled = !drawn;
  $("#query-map").disabled = !drawn?.query;
  fill(
    $("#map-messages"),
    error && message("error", error.message, error.hint && `\n${error.hint}`),
    warnings?.map((text) => message("warning", text)),
  );
  fill($("#graph"), drawn ? picture(drawn) : empty("The graph grows as you go."));
  fill($("#toml"), drawn ? listing(drawn.text) : empty("The map's file appears here."));
}

export async function saveMap() {
  const { map } = state.project;
  const { text } = drawn ?? {};
  const file = text && (await save("map", map.saved?.file ?? `${map.name}.toml`, text));
  if (!file) return false;
  const { sites } = state.project;
  if (sites.includes(map.saved?.file)) sites.splice(sites.indexOf(map.saved.file), 1);
  map.saved = { file, text };
  attach("sites", file);
  fill(
    $("#map-messages"),
    message("note", "Saved. To use it: ", h("code", {}, `htmlql run QUERY --site ${file}`)),
  );
  return true;
}

async function queryMap() {
  const { map, text, params } = state.project;
  if (map.saved?.text !== drawn.text && !(await saveMap())) return;
  for (const name of drawn.parameters) if (name in secrets) params[name] = secrets[name];
  attach("sites", map.saved.file);
  emit("switch", "query-mode");
  if (text !== drawn.query) edit(drawn.query);
  run();
}

async function nameField(picked) {
  const accept = async (text) => {
    if (!identifier(text)) throw new Error("A field's name is a word or two, such as Price.");
    await offerField(picked, identifier(text));
    return true;
  };
  await ask({
    title: "Offer this value as the field",
    value: suggestedName(picked) && unused(suggestedName(picked), takenNames()),
    action: "Offer",
    accept,
  });
}

function drawAll() {
  if (!isMapping()) return;
  drawSteps();
  showForms(page, sendForm);
}

$("#map-name").onchange = ({ target }) => record((map) => (map.name = target.value.trim()));
$("#map-start").onclick = () => startHere().catch(alertOf);
$("#map-undo").onclick = () => undo().catch(alertOf);
$("#save-map").onclick = saveMap;
$("#query-map").onclick = queryMap;
on("follow", (followed) => isMapping() && followLink(followed).catch(alertOf));
// In the tree a link's label is a value, and its address is the way on.
on(
  "pick",
  (picked) =>
    isMapping() &&
    (picked.link && !picked.inTree && !picked.wantsAddress ? followLink(picked) : nameField(picked)).catch(
      alertOf,
    ),
);
on("page", drawAll);
on("mode", drawAll);
on("recorded", drawSteps);
on("recorded", showFit);
for (const name of ["mode", "project"]) on(name, () => fit.clear());
for (const name of ["recorded", "project"]) on(name, drawMap);

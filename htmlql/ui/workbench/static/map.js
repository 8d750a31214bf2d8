// Map mode: the recording as it can be edited, its graph and its file, saving it and querying it.

import { latestOnly } from "./api.js";
import { $, alertOf, counted, empty, fill, h, message, remover, unused } from "./dom.js";
import { edit } from "./editor.js";
import { formsPanel, showForms } from "./forms.js";
import { tabs } from "./frame.js";
import { listing, painted } from "./highlight.js";
import { identifier } from "./objects.js";
import { page, showing, suggestedName } from "./page.js";
import { run } from "./query.js";
import { ask, save } from "./question.js";
import {
  canUndo,
  followLink,
  kindHere,
  offerField,
  record,
  retarget,
  secrets,
  sendForm,
  startHere,
  undo,
} from "./recording.js";
import { attach } from "./sources.js";
import { emit, on, state } from "./state.js";

const callToDraw = latestOnly();
const isMapping = () => state.mode === "map-mode";
const steps = h("div");
let drawn = null;

tabs($("#map-outputs"));
fill($("#recording"), formsPanel, steps);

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
  const remove = () => record(() => map.edges.splice(map.edges.indexOf(edge), 1));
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

function fieldEntries(fields) {
  return fields.patterns.map((pattern) => {
    const remove = () =>
      record(() => {
        fields.patterns.splice(fields.patterns.indexOf(pattern), 1);
        fields.picks = fields.picks.filter(({ name }) => !pattern.names.includes(name));
        fields.warning = null;
      });
    const { text } = pattern.choices[0];
    return h(
      "div.entry",
      {},
      h("span.note", {}, "offers"),
      h("code.grow", { title: text }, painted(text)),
      remover(text, remove),
    );
  });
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
    kind.fields.map(fieldEntries),
    map.edges.filter(({ from }) => from === kind.id).map((edge) => edgeEntry(edge, map)),
  );
}

function drawSteps() {
  const { map } = state.project;
  const controls = () => [...steps.querySelectorAll("input, select, button")];
  const focused = controls().indexOf(document.activeElement);
  $("#map-name").value = map?.name ?? "site";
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
    value: suggestedName(picked),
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
$("#map-start").onclick = startHere;
$("#map-undo").onclick = () => undo().catch(alertOf);
$("#save-map").onclick = saveMap;
$("#query-map").onclick = queryMap;
on("follow", (followed) => isMapping() && followLink(followed).catch(alertOf));
// In the tree a link's label is a value, and its address is the way on.
on(
  "pick",
  (picked) =>
    isMapping() && (picked.link && !picked.inTree ? followLink(picked) : nameField(picked)).catch(alertOf),
);
on("page", drawAll);
on("mode", drawAll);
on("recorded", drawSteps);
for (const name of ["recorded", "project"]) on(name, drawMap);

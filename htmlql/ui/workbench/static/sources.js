// The header's sources, parameters, wrappers and site maps: what a command line would give beside the query.

import { $, alertOf, fill, h, remover } from "./dom.js";
import { listPages, refresh } from "./page.js";
import { emit, isSecret, on, shortened, state } from "./state.js";

function chip(text, remove) {
  return h(
    "li.chip",
    { title: text },
    h("span", {}, text.replace(/^(.{10}).{2,}(.{24})$/s, "$1…$2")),
    remover(text, remove),
  );
}

function without(list, item, then = () => emit("options")) {
  return () => {
    list.splice(list.indexOf(item), 1);
    then();
  };
}

function draw() {
  const { sources, params, wrappers, sites } = state.project;
  const relist = () => {
    emit("options");
    listPages().catch(alertOf);
  };
  const unset = (name) => () => {
    delete params[name];
    emit("options");
  };
  fill(
    $("#sources"),
    sources.map((source) => chip(shortened(source), without(sources, source, relist))),
    Object.entries(params).map(([name, value]) =>
      chip(`$${name} = ${isSecret(name) ? "•••" : shortened(value)}`, unset(name)),
    ),
    wrappers.map((file) => chip(`--wrapper ${file}`, without(wrappers, file))),
    sites.map((file) => chip(`--site ${file}`, without(sites, file))),
  );
}

/** Adds a wrapper or a site map to the runs. Its file may have changed, so it counts as news either way. */
export function attach(kind, file) {
  if (!state.project[kind].includes(file)) state.project[kind].push(file);
  emit("options");
}

async function add(text) {
  const { sources, params } = state.project;
  const parameter = text.match(/^(?:--set\s+)?\$?(\w+)\s*=\s*(.*)$/);
  const file = text.match(/^--(wrapper|site)\s+(.+)$/);
  if (file) return attach(`${file[1]}s`, file[2]);
  if (parameter) {
    params[parameter[1]] = parameter[2];
  } else if (!sources.includes(text)) {
    sources.push(text);
    await listPages().catch((error) => {
      sources.splice(sources.indexOf(text), 1);
      throw error;
    });
  }
  emit("options");
}

$("#add-source").onsubmit = (event) => {
  event.preventDefault();
  const text = event.target.source.value.trim();
  alertOf(null);
  if (text) add(text).then(() => event.target.reset(), alertOf);
};
on("project", draw);
on("options", draw);
on("options", refresh);

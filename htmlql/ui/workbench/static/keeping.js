// Keeps the user's work, less passwords: in the tab for a reload, and with the server for its next start.

import { call } from "./api.js";
import { alertOf } from "./dom.js";
import { isSecret, on, state } from "./state.js";

const PAUSE = 400;
const CHANGES = ["typed", "options", "taught", "recorded", "project", "mode", "page"];
const FROM_COMMAND_LINE = ["text", "params", "wrappers", "sites"];
const TAB_KEY = `htmlql ${location.search}`;
const others = new URLSearchParams(location.search);
others.delete("token");
const name = String(others);
let started = [];

const hasLogin = (address) => /\/\/[^/]*:[^/]*@/.test(address);
const isPrivate = ([name, value]) => isSecret(name) || hasLogin(value);
const only = (params, wanted) => Object.fromEntries(Object.entries(params).filter(wanted));
const withoutSecrets = (project) => ({
  ...project,
  params: only(project.params, (param) => !isPrivate(param)),
  sources: project.sources.filter((source) => !hasLogin(source)),
});

function work() {
  return { projects: state.projects.map(withoutSecrets), chosen: state.chosen, mode: state.mode };
}

/** The kept work wins, except where the command line or the query's file has changed since it was kept. */
function project(given, kept, isReload) {
  const blank = { params: {}, wrappers: [], sites: [], lessons: [], teachesRows: false, map: null };
  const fresh = { ...blank, selections: [], undoable: [], ...given };
  const shown = withoutSecrets(fresh);
  fresh.given = Object.fromEntries(FROM_COMMAND_LINE.map((key) => [key, JSON.stringify(shown[key])]));
  if (!kept) return fresh;
  const merged = { ...fresh, ...kept, given: fresh.given, file: fresh.file, folder: fresh.folder };
  for (const key of FROM_COMMAND_LINE) if (kept.given[key] !== fresh.given[key]) merged[key] = fresh[key];
  merged.params = { ...merged.params, ...only(fresh.params, isPrivate) };
  merged.runsAtOnce = fresh.runsAtOnce && merged.text === fresh.text;
  // A new server has no logins or replies, so it starts at the sources.
  return isReload
    ? merged
    : { ...merged, sources: [...new Set([...fresh.sources, ...kept.sources])], place: null };
}

/** The chosen entry of the menu, as if no work had been done on it. */
export function startOver() {
  state.projects[state.chosen] = project(structuredClone(started[state.chosen]));
}

export async function restore({ projects, examples, folder }) {
  started = structuredClone(projects);
  const inTab = JSON.parse(sessionStorage.getItem(TAB_KEY));
  let mayStore = true;
  const unreadable = (error) => {
    mayStore = false;
    setTimeout(() => alertOf(error), PAUSE);
  };
  const stored = await call("kept_work", { name }).catch(unreadable);
  const kept = inTab ?? stored;
  const keptAs = ({ title }) => kept?.projects.find((each) => each.title === title);
  Object.assign(state, {
    projects: projects.map((given) => project(given, keptAs(given), Boolean(inTab))),
    chosen: Math.min(kept?.chosen ?? 0, projects.length - 1),
    mode: kept?.mode ?? state.mode,
    examples,
    folder,
  });
  let timer;
  const store = () => mayStore && call("keep_work", { name, work: work() }).catch(() => {});
  for (const change of CHANGES)
    on(change, () => {
      clearTimeout(timer);
      timer = setTimeout(store, PAUSE);
    });
  addEventListener("pagehide", () => sessionStorage.setItem(TAB_KEY, JSON.stringify(work())));
}

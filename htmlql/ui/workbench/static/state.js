// The user's work, which outlasts a reload of the tab, and the events by which the panels keep in step.

const listeners = {};

export const on = (name, listener) => (listeners[name] ??= []).push(listener);
export const emit = (name, ...details) => listeners[name]?.forEach((listener) => listener(...details));

export const state = {
  projects: [],
  chosen: 0,
  mode: "query-mode",
  examples: "",
  folder: "",
  get project() {
    return this.projects[this.chosen];
  },
};

const KEY = `htmlql ${location.search}`;

export function restore({ projects, examples, folder }) {
  const blank = () => ({ params: {}, wrappers: [], sites: [], lessons: [], teachesRows: false, map: null });
  const fresh = { projects: projects.map((project) => ({ ...blank(), ...project })) };
  Object.assign(state, JSON.parse(sessionStorage.getItem(KEY)) ?? fresh, { examples, folder });
  addEventListener("pagehide", () => {
    sessionStorage.setItem(KEY, JSON.stringify({ projects: state.projects, chosen: state.chosen }));
  });
}

/** What the server needs to compile and run the query. */
export function request() {
  const { text, file, sources, params, wrappers, sites } = state.project;
  return { project: { text, file, sources, params, wrappers, sites } };
}

export const shortened = (path) => path.replace(state.examples, "examples").replace(`${state.folder}/`, "");

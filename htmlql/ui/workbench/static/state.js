// The user's work, and the events by which the panels keep in step.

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

/** Parameters with such names are neither shown nor stored. passwords.py has the same rule. */
export const isSecret = (name) => /pass(?!enger|age)|pwd|secret|token/i.test(name);

/** What the server needs to compile and run the query. */
export function request() {
  const { text, file, sources, params, wrappers, sites } = state.project;
  return { project: { text, file, sources, params, wrappers, sites } };
}

/** What the server needs to try a pattern on other pages: the sources, or else the addresses in `alike`. */
export function surroundings(alike = null, expectsRows = false) {
  const { sources, wrappers } = state.project;
  return { sources, wrappers, alike, expects_rows: expectsRows };
}

export const shortened = (path) => path.replace(state.examples, "examples").replace(`${state.folder}/`, "");

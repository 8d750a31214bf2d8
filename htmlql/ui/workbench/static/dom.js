// Building elements. Texts always become text nodes, so nothing from a page is ever read as markup.

export const $ = (selector, inside = document) => inside.querySelector(selector);

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) element[key] = value;
  return fill(element, children);
}

/** Replaces the children. Lists are flattened, and false, null and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export const empty = (text) => h("p.empty", {}, text);
export const message = (kind, ...parts) => h(`div.message.${kind}`, {}, parts);
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;
export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
export const remover = (name, onclick) => h("button.quiet", { ariaLabel: `Remove ${name}`, onclick }, "×");

export function alertOf(error) {
  if (error?.cancelled) return;
  $("#alert").hidden = !error;
  $("#alert span").textContent = error?.message ?? "";
}

/** The name, or the name with the first number that makes it free. */
export function unused(name, taken) {
  let candidate = name;
  for (let count = 2; taken.includes(candidate); count++) candidate = `${name}${count}`;
  return candidate;
}

/** Paths longer than `longest` would push what tells them apart out of sight. */
export function withoutSharedFolder(paths, longest) {
  const isShared = (folder) =>
    /[^:/]\/$/.test(folder) && paths.every((path) => path.startsWith(folder) && path !== folder);
  let folder = paths.some((path) => path.length > longest) ? paths[0] : "";
  while (folder && !isShared(folder)) folder = folder.slice(0, -1);
  return paths.map((path) => path.slice(folder.length));
}

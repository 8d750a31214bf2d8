// Tabs, splitters, the theme and moving between panels.

import { $ } from "./dom.js";

/** Returns a function that selects a tab by its panel's id. */
export function tabs(list, onSelect = () => {}) {
  const buttons = [...list.querySelectorAll("[role=tab]")];
  const panelOf = (button) => button.getAttribute("aria-controls");
  function show(id) {
    for (const button of buttons) {
      const isChosen = panelOf(button) === id;
      button.ariaSelected = String(isChosen);
      button.tabIndex = isChosen ? 0 : -1;
      document.getElementById(panelOf(button)).hidden = !isChosen;
    }
  }
  function select(id) {
    show(id);
    onSelect(id);
  }
  buttons.forEach((button, index) => {
    button.onclick = () => select(panelOf(button));
    button.onkeydown = ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const next = step && buttons.at((index + step) % buttons.length);
      next?.focus();
      next?.click();
    };
  });
  show(panelOf(buttons[0]));
  return select;
}

function splitter(handle, property, share, keys) {
  const main = $("main");
  function set(percent) {
    handle.ariaValueNow = Math.round(Math.min(85, Math.max(15, percent)));
    main.style.setProperty(property, `${handle.ariaValueNow}%`);
  }
  handle.onpointerdown = (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
  };
  handle.onpointermove = (event) => {
    if (handle.hasPointerCapture(event.pointerId)) set(100 * share(event, main.getBoundingClientRect()));
  };
  handle.addEventListener(
    "keydown",
    ({ key }) => key in keys && set(Number(handle.ariaValueNow) + keys[key]),
  );
  set(50);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement.dataset;

function applyTheme() {
  root.theme = localStorage.theme ?? (prefersDark.matches ? "dark" : "light");
}

function switchTheme() {
  localStorage.theme = root.theme === "dark" ? "light" : "dark";
  applyTheme();
}

export function nextPanel(step) {
  const panels = [...document.querySelectorAll("section")].filter((panel) => panel.checkVisibility());
  const here = panels.findIndex((panel) => panel.contains(document.activeElement));
  const panel = panels.at((here + step) % panels.length);
  const usable = (selector) => [...panel.querySelectorAll(selector)].find((one) => one.checkVisibility());
  (
    usable("textarea, .body[tabindex], .body [tabindex='0']") ?? usable("select, input, button:enabled")
  )?.focus();
}

splitter($("#split-columns"), "--columns", (at, box) => (at.x - box.x) / box.width, {
  ArrowLeft: -5,
  ArrowRight: 5,
});
splitter($("#split-rows"), "--rows", (at, box) => (at.y - box.y) / box.height, { ArrowUp: -5, ArrowDown: 5 });
applyTheme();
prefersDark.onchange = applyTheme;
$("#theme").onclick = switchTheme;

// The inert copy of a page, built node by node in a frame that can run no script and make no request.

import { $, fill, h } from "./dom.js";

const frame = $("#preview");
const SMALLEST_SCALE = 0.6;
const OWN_STYLE = "body * { cursor: pointer !important } img:not([src]) { outline: 1px dotted #aaa }";

export const ready = new Promise((resolve) => {
  const isLoaded =
    frame.contentDocument?.URL.endsWith("preview.html") && frame.contentDocument.readyState === "complete";
  isLoaded ? resolve() : frame.addEventListener("load", resolve, { once: true });
});

let nodes = [];
let numbers = new Map();
let scale = 1;
const marks = { chosen: [], pointed: [] };

export function show({ preview, links = {}, text }) {
  const page = frame.contentDocument;
  const plain = [
    [-1, "html", {}],
    [0, "body", {}],
    [1, "pre", { style: "white-space: pre-wrap" }],
    [2, text ?? ""],
  ];
  nodes = [];
  for (const [parent, name, attributes] of preview ?? plain) {
    const node = attributes ? page.createElement(name) : page.createTextNode(name);
    for (const [key, value] of Object.entries(attributes ?? {})) node.setAttribute(key, value);
    if (nodes.length in links) node.setAttribute("href", "#");
    // The tree is the way by keyboard, so that Tab does not wander through every link of the page.
    if (attributes && node.tabIndex >= 0) node.tabIndex = -1;
    nodes[parent]?.append(node);
    nodes.push(node);
  }
  numbers = new Map(nodes.map((node, number) => [node, number]));
  nodes[0].prepend(Object.assign(page.createElement("style"), { textContent: OWN_STYLE }));
  page.documentElement.replaceWith(nodes[0]);
  marks.chosen = marks.pointed = [];
  fit();
  frame.contentWindow.scrollTo(0, 0);
}

/** A page that is wider than the panel is shrunk, as long as it stays readable. */
function fit() {
  const resize = () => {
    const size = `${100 / scale}%`;
    Object.assign(frame.style, { width: size, height: size, transform: `scale(${scale})` });
  };
  scale = 0.85;
  resize();
  const { clientWidth, scrollWidth } = frame.contentDocument.scrollingElement ?? {};
  if (scrollWidth > clientWidth) scale = Math.max(SMALLEST_SCALE, (scale * clientWidth) / scrollWidth);
  resize();
  draw();
}

/** Each spot is an element's number, and perhaps a text inside it to narrow the mark to. */
export function mark(kind, spots, reveal = false) {
  marks[kind] = spots.map(([element, text]) => narrowed(nodes[element], text));
  const first = reveal && marks[kind][0];
  if (first) {
    const { top, bottom, left, right } = first.getBoundingClientRect();
    const { innerHeight, innerWidth } = frame.contentWindow;
    const isSeen =
      top >= 0 &&
      left >= 0 &&
      (bottom <= innerHeight || top < innerHeight / 2) &&
      (right <= innerWidth || left < innerWidth / 2);
    if (!isSeen)
      (first.startContainer?.parentElement ?? first).scrollIntoView({
        block: bottom - top > innerHeight ? "start" : "center",
        behavior: "instant",
      });
  }
  draw();
}

const folded = (text) => text.replace(/\s+/g, " ").trim();
export const textOf = (element) => folded(nodes[element].textContent);

function narrowed(element, text) {
  for (const child of text ? element.childNodes : []) {
    const start = child.nodeType === Node.TEXT_NODE ? child.data.indexOf(text) : -1;
    if (start < 0) continue;
    const range = frame.contentDocument.createRange();
    range.setStart(child, start);
    range.setEnd(child, start + text.length);
    return range;
  }
  return element;
}

function draw() {
  const boxes = Object.entries(marks).flatMap(([kind, targets]) =>
    targets
      .flatMap((target) => [...target.getClientRects()])
      .map((rectangle) => {
        const box = h(`div.${kind}`);
        for (const side of ["left", "top", "width", "height"])
          box.style[side] = `${rectangle[side] * scale}px`;
        return box;
      }),
  );
  fill($("#marks"), boxes);
}

/** The numbers of the elements under the pointer, innermost first, and the run of text there. */
function spotOf({ target, clientX, clientY }) {
  const elements = [];
  for (let node = target; numbers.has(node); node = node.parentNode) elements.push(numbers.get(node));
  const caret = frame.contentDocument.caretPositionFromPoint?.(clientX, clientY)?.offsetNode;
  const text = caret?.parentNode === target && caret.nodeType === Node.TEXT_NODE ? caret.data : "";
  return { elements, text: folded(text) };
}

export function listen({ point, pick }) {
  const page = frame.contentDocument;
  page.addEventListener("mousemove", (event) => point(spotOf(event)));
  frame.addEventListener("mouseleave", () => point(null));
  page.addEventListener("click", (event) => {
    event.preventDefault();
    // The second click of a double click would land on the next page.
    if (event.detail > 1 && event.target.closest("a")) return;
    const selected = folded(String(page.getSelection()));
    const control = event.target.closest("form :is(input, select, textarea, button, label)");
    const field = control && {
      form: [...page.forms].indexOf(control.closest("form")),
      name: control.dataset.name,
    };
    pick({
      ...spotOf(event),
      selected,
      field,
      follows: event.ctrlKey || event.metaKey,
      wantsAddress: event.shiftKey,
    });
  });
  for (const name of ["auxclick", "submit", "dragstart"])
    page.addEventListener(name, (event) => event.preventDefault());
  page.addEventListener("scroll", draw, true);
  page.addEventListener("load", draw, true);
  page.addEventListener("keydown", (event) => {
    if (!frame.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
  });
  new ResizeObserver(fit).observe($("#stage"));
}

// Why an answer holds, and where on the pages it comes from. Or, for no answer, where the matches run out.

import { Jobs } from "./api.js";
import { $, alertOf, counted, fill, h, message } from "./dom.js";
import * as editor from "./editor.js";
import { listing, painted } from "./highlight.js";
import { choose, chooseElement, page, showing } from "./page.js";

const panel = $("#proof");
const body = $(".body", panel);
const status = h("div.status.padded");
const jobs = new Jobs(status);

export function closeProof() {
  jobs.abandon();
  panel.hidden = true;
  editor.mark("rule", null);
}

async function explain(title, action, parameters, draw) {
  panel.hidden = false;
  $("h2", panel).textContent = title;
  fill(body, status);
  try {
    await draw(await jobs.run(action, parameters));
  } catch (error) {
    if (!error.cancelled) fill(body, message("error", error.message));
  }
}

async function showPlace({ address, node, rank }, run) {
  await showing(address, run);
  node === null ? chooseElement(page.ranked?.[rank]) : choose([node]);
}

/** `cell` is the text that was clicked: its place is the one to show. */
export function prove(answer, cell) {
  return explain(
    "Why this holds",
    "prove",
    { ...answer, cell },
    async ({ derivations, more, query, place }) => {
      const mark = (span) => editor.area.value === query && editor.mark("rule", span);
      const placeItem = (each) => {
        const link = h(
          "button.link",
          { onclick: () => showPlace(each, answer.run).catch(alertOf), title: each.label },
          each.label.match(/[^/]*\/?$/)[0],
        );
        return h("li", {}, each.text && h("code", {}, `${each.text} `), h("span.note", {}, "on "), link);
      };
      const reference = (number) => [
        " ",
        h("button.link", { onclick: () => body.children[number - 1]?.scrollIntoView() }, `(${number})`),
      ];
      const step = ({ condition, span, places, read, derivations, more }) => [
        h("code", { onmouseenter: () => mark(span) }, painted(condition)),
        h(
          "ul",
          {},
          places.map(placeItem),
          read.map((text) => h("li", {}, h("code", {}, text))),
          derivations.length > 0 && h("li.note", {}, "because of", derivations.map(reference)),
          more > 0 && h("li.note", {}, `and ${more} more`),
        ),
      ];
      const derivation = ({ number, result, value, span, line, steps }) =>
        h(
          "div.derivation",
          { onmouseleave: () => mark(derivations[0].span) },
          h(
            "p.note",
            {},
            `(${number}) `,
            h(
              "button.link",
              { onclick: () => span && editor.goTo(span) },
              `${result}, by ${span ? `the rule on line ${line}` : "a rule planned from the site map"}`,
            ),
          ),
          (number > 1 || !steps.length) && h("p", {}, h("code", {}, h("b", {}, value))),
          steps.map(step),
        );
      fill(
        body,
        derivations.map(derivation),
        more > 0 && h("p.note.more", {}, `${counted(more, "more step")}: htmlql explain --answer lists all.`),
      );
      mark(derivations[0]?.span);
      if (place) await showPlace(place, answer.run).catch(alertOf);
    },
  );
}

export const diagnose = (run) =>
  explain("Where the matches run out", "diagnose", { run }, (text) => fill(body, listing(text)));

$("button", panel).onclick = closeProof;

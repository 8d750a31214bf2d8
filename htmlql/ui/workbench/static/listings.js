// The tabs for the generated Datalog, whose parts point at their rules, and for the page's facts.

import { latestOnly } from "./api.js";
import { $, alertOf, empty, fill, h } from "./dom.js";
import * as editor from "./editor.js";
import { listing } from "./highlight.js";
import { page } from "./page.js";
import { on } from "./state.js";

const callForFacts = latestOnly();
let tied = [];

export function showDatalog(parts) {
  tied = [];
  const blocks = parts?.map(({ text, rule }) => {
    const block = listing(text, "datalog");
    if (!rule) return block;
    block.classList.add("tied");
    block.tabIndex = 0;
    block.onmouseenter = block.onfocus = () => editor.mark("rule", rule);
    block.onmouseleave = block.onblur = () => editor.mark("rule", null);
    block.onclick = () => getSelection().isCollapsed && editor.goTo(rule);
    block.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      editor.goTo(rule);
    };
    tied.push({ block, span: rule.map(editor.offsetOf) });
    return block;
  });
  fill($("#datalog"), blocks ?? empty("The clauses appear once the query compiles."));
}

/** Brings forward the clauses of the rule that the caret is in, or else those of the first rule. */
export function followCaret({ orFirst = false } = {}) {
  const caret = editor.area.selectionStart;
  const here = tied.find(({ span }) => span[0] <= caret && caret <= span[1] + 1);
  const target = here?.block.matches(".current") && !orFirst ? null : (here ?? (orFirst && tied[0]));
  for (const { block } of tied) block.classList.toggle("current", block === here?.block);
  if (target) $("#datalog").scrollTop = target.block.offsetTop;
}

export async function showFacts(start = 0) {
  if ($("#facts").hidden) return;
  if (!start)
    fill($("#facts"), page ? h("p.note.more", {}, `The facts of ${page.label}`) : empty("No page is open."));
  if (!page) return;
  try {
    const { lines, more } = await callForFacts("facts", { page: page.key, start });
    const button = h(
      "button.more",
      { onclick: () => showFacts(start + lines.length).then(() => button.remove()) },
      "More facts",
    );
    $("#facts").append(h("pre.listing", {}, lines.join("\n")), more ? button : "");
  } catch (error) {
    alertOf(error);
  }
}

on("caret", followCaret);
on("page", showFacts);

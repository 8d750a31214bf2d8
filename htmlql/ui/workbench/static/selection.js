// A selection is the clicks that make one rule. It has a step for the sources, and one for each link followed.
//
// A step has `picks`, the server's `reply` for them, and the patterns `chosen` from its menus. A later step
// also has the step that it is reached `from`, and the name of the `link` that leads there.

import { call } from "./api.js";
import { unused } from "./dom.js";
import { isSameClick } from "./page.js";
import { surroundings } from "./state.js";

const SERIES = "series";
const LONGEST_LINE = 60;
const newStep = (more) => ({ picks: [], chosen: {}, alike: null, ...more });
/** A pick `isWay` if it is only the link that leads to the next step. */
const isValue = (pick) => !pick.isWay;

export const newSelection = () => ({ steps: [newStep()], order: [] });
export const namesIn = ({ steps }) => steps.flatMap(({ picks }) => picks.map(({ name }) => name));

/** The step for a page that was reached by these clicks on links. New links add steps. */
async function stepBehind(selection, via, taken) {
  const { steps } = selection;
  let step = steps[0];
  for (const hop of via) {
    const { choices, isPaging, isOneOfMany, leadsTo } = await call("link_patterns", {
      page: hop.page,
      address: hop.address,
      node: hop.node,
      picks: [],
      around: surroundings(step.alike),
      name: "Next",
    });
    const way = choices[0].text;
    if (isPaging) {
      step.paging = way;
      continue;
    }
    const from = steps.indexOf(step);
    if (!steps.some((each) => each.from === from && each.way === way)) {
      const link = unused("Link", [...taken, ...namesIn(selection)]);
      step.picks.push({ ...hop, name: link, takes_address: true, by_label: !isOneOfMany, isWay: true });
      steps.push(newStep({ from, way, link, alike: leadsTo }));
    }
    step = steps.find((each) => each.from === from && each.way === way);
  }
  return step;
}

/** Adds the click unless it is there already, and resolves to its step. `taken` are the rule's other variables. */
export async function add(selection, click, via, taken) {
  const step = await stepBehind(selection, via, taken);
  if (!step.picks.some((pick) => isValue(pick) && isSameClick(pick, click))) {
    const name = unused(click.name, [...taken, ...namesIn(selection)]);
    step.picks.push({ ...click, name });
    selection.order.push(name);
  }
  for (const each of selection.steps) {
    const { picks, alike, reply } = each;
    if (Object.keys(reply?.fields ?? {}).length === picks.length) continue;
    each.reply = await call("patterns", { page: picks[0].page, picks, around: surroundings(alike) });
  }
  return step;
}

export function warningsOf({ steps }) {
  const warnings = steps.map(({ reply, paging, from, link }) => [
    reply.warning,
    link && paging && "Only the first page behind this link is read. Map mode records paging.",
    link && steps[from].reply.lacking[link] && "Rows without this link are left out. Map mode keeps them.",
  ]);
  return warnings.flat().filter(Boolean);
}

const listed = (members) => members.join(members.join().length > LONGEST_LINE ? ",\n        " : ", ");
export const chosenOf = (step, { names, choices }) => choices[step.chosen[names] ?? 0];

/**
 * `body` goes inside the braces of the page's set. It closes them and opens others where it has further conditions.
 * `rules` are those that it reads. Every value after the first is optional.
 */
export function written({ steps, order }, pageVariable) {
  let hasValue = false;
  const membersOf = (step) =>
    step.reply.patterns.map((pattern) => {
      const picks = step.picks.filter(({ name }) => pattern.names.includes(name));
      const isOptional = hasValue && picks.every(isValue);
      hasValue ||= picks.some(isValue);
      return chosenOf(step, pattern)[isOptional ? "optional" : "text"];
    });
  const sets = steps.map((step) => `${step.link ? `$${step.link} : {` : ""}${listed(membersOf(step))}`);
  const { paging } = steps[0];
  const fields = Object.assign({}, ...steps.map(({ reply }) => reply.fields));
  return {
    body: [...sets, ...(paging ? [`${SERIES} : {${pageVariable}`] : [])].join("},\n    "),
    fields: order.map((name) => fields[name]),
    rules: paging
      ? `${SERIES} : {$Page} :- $Page : {}.\n${SERIES} : {$Next} :- ${SERIES} : {$Page}, $Page : {${paging}}.`
      : "",
  };
}

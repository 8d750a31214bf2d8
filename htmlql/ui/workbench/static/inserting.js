// Where clicked patterns go in a query.

import { unused } from "./dom.js";
import { tokens } from "./highlight.js";

const DEPTHS = { "{": 1, "[": 1, "(": 1, "}": -1, "]": -1, ")": -1 };

/** Each rule as its words, which know how many brackets are around them. The last may be unfinished. */
function rulesOf(text) {
  const rules = [[]];
  let depth = 0;
  for (const word of tokens(text).filter(({ kind }) => kind !== "space" && kind !== "comment")) {
    const change = word.kind === "sign" ? (DEPTHS[word.text] ?? 0) : 0;
    rules.at(-1).push({ ...word, depth: depth + Math.min(change, 0) });
    depth = Math.max(0, depth + change);
    if (word.text === "." && !depth && /^[\s#]?$/.test(text.charAt(word.end))) rules.push([]);
  }
  return rules;
}

/** The word of a rule's body after which members can go, if the caret is in a page's set or where one is due. */
function slotAt(text, caret) {
  const rules = rulesOf(text);
  const rule = rules.findLast((words) => words[0]?.start < caret) ?? [];
  const arrow = rule.findIndex((word) => word.text === ":-");
  const before = rule.findLastIndex((word) => word.end <= caret);
  if (arrow < 0 || before <= arrow) return null;
  const outer = rule.findLastIndex((word, index) => index <= before && !word.depth);
  if (rule[outer].text === ":" && [undefined, ",", "."].includes(rule[outer + 1]?.text))
    return { rule, arrow, after: rule[outer] };
  if (rule[outer].text !== "{" || rule[outer - 1].text !== ":") return null;
  const end = rule.findIndex((word, index) => index > outer && !word.depth);
  return { rule, arrow, after: end < 0 ? rule.at(-1) : rule[end - 1] };
}

/** The variables that a pattern inserted here must not be confused with. */
export function takenAt(text, caret) {
  const variables = slotAt(text, caret)?.rule.filter(({ kind }) => kind === "variable");
  return variables?.map((word) => word.text.slice(1)) ?? ["Page"];
}

/**
 * The members go into the set at the caret, or else into a new rule. A head that is a record gets their fields.
 * Over several pages a new rule `namesPage`, or equal values of different pages would become one row.
 */
export function withPatterns(text, caret, members, names, namesPage) {
  const fields = names.map((name) => `${name} => $${name}`).join(", ");
  const listed = members.join(", ");
  const slot = slotAt(text, caret);
  if (!slot) {
    const rules = rulesOf(text);
    const name = unused(
      "picked",
      rules.map((words) => words[0]?.text),
    );
    const unended = rules.at(-1).at(-1);
    const ended = unended ? `${text.slice(0, unended.end)}.${text.slice(unended.end)}` : text;
    const start = `${ended.trimEnd()}${ended.trim() && "\n\n"}${name} : {{${namesPage ? "Page => $Page, " : ""}${fields}}} :-\n    $Page : {${listed}`;
    return { text: `${start}}.\n`, caret: start.length };
  }
  const { rule, arrow, after } = slot;
  const added = { ":": ` {${listed}}`, "{": listed, ",": ` ${listed}` }[after.text] ?? `, ${listed}`;
  const head = rule.slice(2, arrow);
  const isRecord =
    head[1]?.text === "{" && head.slice(2, -2).every((word) => word.depth > 1) && head.at(-2)?.text === "}";
  const last = isRecord ? head.at(-3) : after;
  const inHead = isRecord ? `${last.text === "{" ? "" : ", "}${fields}` : "";
  const start = text.slice(0, last.end) + inHead + text.slice(last.end, after.end) + added;
  return { text: start + text.slice(after.end), caret: start.length - Number(after.text === ":") };
}

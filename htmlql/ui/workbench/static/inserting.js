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

export function pageVariableAt(text, caret) {
  const { rule, after } = slotAt(text, caret) ?? {};
  const colon = rule?.findLastIndex((word) => word.start <= after.start && word.text === ":" && !word.depth);
  return rule?.[colon - 1].text ?? "$Page";
}

/** Where these members stand in a page's set, or -1. With a `caret`, not if that is in another rule's set. */
export function placeOf(members, text, caret) {
  const at = text.lastIndexOf(members);
  const own = at >= 0 && !/[\p{L}\p{N}_']/u.test(text.charAt(at + members.length)) && slotAt(text, at + 1);
  const other = own && caret !== undefined && slotAt(text, caret);
  return own && (!other || other.rule[0].start === own.rule[0].start) ? at : -1;
}

/** The text with these fields added to the rule's head, if that is a record. */
function withFields(text, { rule, arrow }, fields) {
  const head = rule.slice(2, arrow);
  const isRecord =
    head[1]?.text === "{" && head.slice(2, -2).every((word) => word.depth > 1) && head.at(-2)?.text === "}";
  if (!isRecord || !fields.length) return text;
  const last = head.at(-3);
  return `${text.slice(0, last.end)}${last.text === "{" ? "" : ", "}${fields.join(", ")}${text.slice(last.end)}`;
}

/**
 * The members go into the set at the caret, or else into a new rule, whose head keeps equal rows.
 * With `namesPage`, a new rule's head also has the page's address.
 */
export function withPatterns(text, caret, members, fields, namesPage) {
  const slot = slotAt(text, caret);
  if (!slot) {
    const rules = rulesOf(text);
    const name = unused(
      "picked",
      rules.map((words) => words[0]?.text),
    );
    const unended = rules.at(-1).at(-1);
    const ended = unended ? `${text.slice(0, unended.end)}.${text.slice(unended.end)}` : text;
    const head = [...(namesPage ? ["Page => $Page"] : []), ...fields].join(", ");
    const start = `${ended.trimEnd()}${ended.trim() && "\n\n"}${name} : [{${head}}] :-\n    $Page : {${members}`;
    return { text: `${start}}.\n`, caret: start.length };
  }
  const { after } = slot;
  const added = { ":": ` {${members}}`, "{": members, ",": ` ${members}` }[after.text] ?? `, ${members}`;
  const start = withFields(text.slice(0, after.end), slot, fields) + added;
  return { text: start + text.slice(after.end), caret: start.length - Number(after.text === ":") };
}

/** `old.body` stands `at` this place. Fields that the user has since rewritten stay as they are. */
export function withPatternsReplaced(text, at, old, { body, fields }) {
  const slot = slotAt(text, at + 1);
  const [from, to] = [slot.rule[0].start, slot.rule[slot.arrow].start];
  let head = withFields(text.slice(0, to), slot, fields.slice(old.fields.length)).slice(from);
  old.fields.forEach((field, index) => (head = head.replace(field, () => fields[index])));
  const start = text.slice(0, from) + head + text.slice(to, at) + body;
  return { text: start + text.slice(at + old.body.length), caret: start.length };
}

/** With rules that the new patterns read, at the top, unless they are there. */
export function withRules({ text, caret }, rules) {
  const added = text.includes(rules) ? "" : `${rules}\n\n`;
  return { text: added + text, caret: caret + added.length };
}

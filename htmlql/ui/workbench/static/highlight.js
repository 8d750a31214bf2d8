// The words of HTML-QL and of the generated Datalog, for colouring and for finding one's place in a query.

import { h } from "./dom.js";

const STRING = String.raw`"(?:\\.|[^"\\\n])*"`;
const pattern = (kinds) =>
  new RegExp(
    Object.entries(kinds)
      .map(([kind, source]) => `(?<${kind}>${source})`)
      .join("|"),
    "gu",
  );

const LANGUAGES = {
  query: pattern({
    comment: "#.*",
    quoted: `${STRING}|"[^"\\n]*`,
    variable: String.raw`\$[\p{L}\p{N}_]*'*`,
    anchor: String.raw`<(?:[^\s,<>"$=][^\s,<>]*)?>`,
    // After a value, a slash divides.
    regex: String.raw`/(?<![\p{L}\p{N}_)}\]"'][ \t]*/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n])*/i?`,
    keyword: String.raw`(?:not|in|null)(?![\p{L}\p{N}_-])|:-|[*?]`,
    function: String.raw`[\p{L}_]+(?=\()|@[\w:-]+`,
    word: String.raw`[\p{L}\p{N}_]+(?:(?:-+|\.(?=\d))[\p{L}\p{N}_]+)*`,
    space: String.raw`\s+`,
    sign: "=>|.",
  }),
  datalog: pattern({
    comment: "#.*",
    quoted: String.raw`${STRING}|'(?:\\.|[^'\\\n])*'`,
    function: String.raw`[\p{L}\p{N}_]+(?=\()`,
    variable: String.raw`\p{Lu}[\p{L}\p{N}_]*`,
    word: String.raw`[\p{L}\p{N}_]+|\s+`,
    sign: ".",
  }),
};

export function tokens(text, language = "query") {
  return [...text.matchAll(LANGUAGES[language])].map((found) => ({
    kind: Object.keys(found.groups).find((kind) => found.groups[kind] !== undefined),
    text: found[0],
    start: found.index,
    end: found.index + found[0].length,
  }));
}

export function painted(text, language) {
  return tokens(text, language).map(({ kind, text }) =>
    ["word", "space"].includes(kind) ? text : h(`span.${kind}`, {}, text),
  );
}

export const listing = (text, language) => h("pre.listing", {}, painted(text, language));

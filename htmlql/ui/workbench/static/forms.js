// The open page's forms, to be filled in while a map is recorded.

import { latestOnly } from "./api.js";
import { alertOf, fill, h } from "./dom.js";
import { identifier } from "./objects.js";
import { on } from "./state.js";

export const formsPanel = h("div");
const callForForms = latestOnly();
let isSending = false;

function controlFor({ kind, value, options, several }) {
  if (kind === "textarea") return h("textarea", { value, rows: 2 });
  if (!options.length)
    return h("input", { value, type: kind === "password" ? kind : "text", autocomplete: "off" });
  const choices = options.map(({ label, selected }) => h("option", { value: label, selected }, label));
  const isOpen = !several && !options.some(({ selected }) => selected);
  return h(
    "select",
    { multiple: several, size: several ? Math.min(3, options.length) : 1 },
    isOpen && h("option"),
    choices,
  );
}

const valueOf = (control) =>
  control.multiple ? [...control.selectedOptions].map(({ value }) => value) : control.value;

function row(field) {
  const control = Object.assign(controlFor(field), { ariaLabel: field.key });
  const first = JSON.stringify(valueOf(control));
  const isSecret = field.kind === "password";
  const input = isSecret ? "Password" : identifier(field.key) || "Input";
  // A password never goes into the map.
  const asks = h("input", {
    type: "checkbox",
    checked: isSecret || (!field.options.length && Boolean(field.value)),
    disabled: isSecret || field.several,
  });
  if (!field.options.length) control.addEventListener("input", () => (asks.checked = true), { once: true });
  control.dataset.name = field.name;
  return {
    elements: [
      h("span", {}, field.key),
      control,
      h(
        "label.note",
        { title: "Otherwise the map always sends this value" },
        asks,
        `$${input} from the query`,
      ),
    ],
    answer() {
      const value = valueOf(control);
      const isGiven = JSON.stringify(value) !== first || (asks.checked && !isSecret);
      return isGiven ? [{ key: field.key, value, isSecret, input: asks.checked ? input : null }] : [];
    },
  };
}

/** The second click of a double click would land on the reply's form. As a handler, false cancels. */
const isFirstClick = ({ detail }) => detail < 2;

/** `send(answers, button)` is called with the fields that were filled in or ticked. */
export async function showForms(page, send) {
  fill(formsPanel);
  const forms = page ? await callForForms("forms", { page: page.key }).catch(alertOf) : callForForms.drop();
  const formFor = ({ fields, buttons }, index) => {
    const rows = fields.map(row);
    const senders = (buttons.length ? buttons : [null]).map((name) =>
      h("button", { value: name ?? "", onclick: isFirstClick }, name ?? "Send"),
    );
    const onsubmit = (event) => {
      event.preventDefault();
      if (isSending) return;
      isSending = true;
      const answers = rows.flatMap((each) => each.answer());
      send(answers, event.submitter.value || null)
        .catch(alertOf)
        .finally(() => (isSending = false));
    };
    const grid = h(
      "div.fields",
      {},
      rows.map((each) => each.elements),
      h("div.tools", {}, senders),
    );
    const title = forms.length > 1 ? `Form ${index + 1} on this page` : "The form on this page";
    return h("form.group", { onsubmit, ariaLabel: title }, h("h3", {}, title), grid);
  };
  if (forms) fill(formsPanel, forms.map(formFor));
}

on("field", ({ form, name }) => {
  const controls = [...(formsPanel.children[form]?.elements ?? [])];
  (controls.find((control) => name && control.dataset.name === name) ?? controls[0])?.focus();
});

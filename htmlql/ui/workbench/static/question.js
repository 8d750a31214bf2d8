// Asking for one line of text, and saving a file with it.

import { call } from "./api.js";
import { $ } from "./dom.js";
import { state } from "./state.js";

const dialog = $("#question");
const input = $("input", dialog);
const note = $(".note", dialog);
const form = $("form", dialog);
form.cancel.onclick = () => dialog.close();

/** Resolves to what `accept` returns, or to null. It stays open while `accept` throws or returns nothing. */
export function ask({ title, value, action, remark = "", accept = (text) => text }) {
  $("h2", dialog).textContent = title;
  $(".primary", dialog).textContent = action;
  input.value = value;
  input.oninput = () => {
    note.textContent = remark;
    form.replace.hidden = true;
  };
  input.oninput();
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || resolve(null);
    form.onsubmit = form.replace.onclick = async (event) => {
      event.preventDefault();
      try {
        const answer = await accept(input.value.trim(), event.target === form.replace);
        if (!answer) return;
        dialog.close();
        resolve(answer);
      } catch (error) {
        note.textContent = error.message;
      }
    };
  });
}

/** Resolves to the file's name, or to null. */
export function save(kind, name, text, queryFolder) {
  const folder = queryFolder ?? state.folder;
  async function accept(name, replace) {
    const outcome = await call("save", { kind, name, text, replace, beside_query: Boolean(queryFolder) });
    if (outcome.saved) return outcome.name;
    note.textContent = `${outcome.name} already exists in ${folder}.`;
    form.replace.hidden = false;
  }
  return ask({ title: `Save the ${kind} as`, value: name, action: "Save", remark: `In ${folder}`, accept });
}

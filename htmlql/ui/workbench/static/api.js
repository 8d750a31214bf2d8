// Calls to the server. A refusal is thrown as an Error that carries the server's details.

import { counted, fill, h, number } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");

export async function call(action, parameters = {}) {
  const headers = { "Content-Type": "application/json", "X-Token": token };
  const request = { method: "POST", headers, body: JSON.stringify(parameters) };
  const reply = await fetch(`api/${action}`, request).catch(() => {
    throw new Error("The workbench does not answer. Is `htmlql serve` still running?");
  });
  const type = reply.headers.get("Content-Type");
  if (reply.ok) return type === "application/json" ? reply.json() : reply.blob();
  throw Object.assign(
    new Error(),
    type === "application/json" ? await reply.json() : { message: await reply.text() },
  );
}

/** A `call` whose reply is thrown away, as cancelled, after a later call or after `drop()`. */
export function latestOnly() {
  let latest = 0;
  async function callLatest(action, parameters) {
    const mine = ++latest;
    const [settled] = await Promise.allSettled([call(action, parameters)]);
    if (mine !== latest) throw { cancelled: true };
    if (settled.status === "rejected") throw settled.reason;
    return settled.value;
  }
  return Object.assign(callLatest, { drop: () => void ++latest });
}

/** Long calls of one kind: one at a time, with progress and a Cancel button in `status`. */
export class Jobs {
  #job = null;

  constructor(status) {
    this.status = status;
    // Esc first closes whatever is open.
    const isForRun = ({ key, target }) =>
      key === "Escape" && !target.closest("dialog, #lesson") && !document.querySelector(":popover-open");
    addEventListener("keydown", (event) => isForRun(event) && this.cancel());
  }

  async run(action, parameters) {
    this.cancel();
    const job = (this.#job = crypto.randomUUID());
    const bar = h("progress", { ariaLabel: "Progress" });
    const words = h("span", { ariaHidden: "true" }, "Working…");
    const cancel = h("button", { title: "Esc", onclick: () => this.cancel() }, "Cancel");
    const began = Date.now();
    const timer = setInterval(async () => {
      const { done, known, waiting } = await call("progress", { job }).catch(() => ({}));
      if (this.#job !== job) return;
      const seconds = `${Math.round((Date.now() - began) / 1000)} s`;
      if (done < known) Object.assign(bar, { max: known, value: done });
      else bar.removeAttribute("value");
      const pages = known ? `${number(done)} of ${counted(known, "page")}, ` : "";
      words.textContent = waiting ? "Waiting for another run" : pages + seconds;
      if (!bar.isConnected) fill(this.status, cancel, bar, words);
    }, 250);
    fill(this.status, words);
    const [settled] = await Promise.allSettled([call(action, { ...parameters, job })]);
    clearInterval(timer);
    if (this.#job !== job) throw { cancelled: true };
    this.#job = null;
    fill(this.status, settled.reason?.cancelled && "Cancelled");
    if (settled.status === "rejected") throw settled.reason;
    return settled.value;
  }

  cancel() {
    if (this.#job) call("cancel", { job: this.#job }).catch(() => {});
  }

  /** Cancels, and shows nothing more of it. */
  abandon() {
    this.cancel();
    this.#job = null;
    fill(this.status);
  }
}

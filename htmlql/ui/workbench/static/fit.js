// How many pages the patterns of some clicks fit, with a way to each page that they do not.

import { latestOnly } from "./api.js";
import { alertOf, counted, fill, h, number, withoutSharedFolder } from "./dom.js";

/** Gaps may be true ones, or adverts, or rows that are marked up otherwise. Only a reader can tell. */
export const gapsIn = (lacking) =>
  Object.entries(lacking ?? {}).map(
    ([name, [gaps, rows]]) => `$${name} is null in ${number(gaps)} of ${counted(rows, "row")} tried.`,
  );

export class Fit {
  #call = latestOnly();
  element = h("div.fit", { role: "status" });

  clear() {
    this.#call.drop();
    fill(this.element);
  }

  /** `parameters` are those of the action `fit`, and `go(address)` opens a page. */
  async show(parameters, go) {
    fill(this.element, h("span.note", {}, "Trying the other pages…"));
    try {
      const { tried, known, misfits } = await this.#call("fit", parameters);
      if (known < 2) return fill(this.element);
      const sample = tried < known ? ` tried (of ${number(known)})` : "";
      const labels = withoutSharedFolder(
        misfits.map(({ label }) => label),
        20,
      );
      const menu = h(
        "select",
        { ariaLabel: "Pages that do not fit", onchange: ({ target }) => go(target.value).catch(alertOf) },
        h(
          "option",
          { disabled: true, selected: true },
          `Go to ${misfits.length > 1 ? "one of " : ""}the rest…`,
        ),
        misfits.map(({ address, note }, index) =>
          h("option", { value: address }, `${labels[index]}: ${note}`),
        ),
      );
      const words = `Fits ${number(tried - misfits.length)} of ${counted(tried, "page")}${sample}`;
      fill(
        this.element,
        h(misfits.length ? "span.doubt" : "span.note", {}, words),
        misfits.length > 0 && menu,
      );
    } catch (error) {
      if (!error.cancelled) fill(this.element, h("span.doubt", {}, error.message));
    }
  }
}

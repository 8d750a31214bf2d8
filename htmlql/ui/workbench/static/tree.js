// A tree of objects. Only open branches are built, and long lists a few hundred members at a time.

import { clipped, counted, fill, h, number } from "./dom.js";

const MEMBERS_AT_ONCE = 200;
const OPEN_AT_FIRST = 400;
const LONGEST_TEXT = 300;
let trees = 0;

export class Tree {
  #id = `tree${++trees}`;
  #drawn = new Map();
  #branches = new Map();
  #marked = { pointed: [], chosen: [] };
  #current = null;

  /** `handlers` may have `point(node or null)`, `pick(node, withShift)` and `follow(link)`. */
  constructor(element, handlers) {
    Object.assign(this, { element, handlers });
    Object.assign(element, { role: "tree", tabIndex: 0 });
    element.onmouseover = ({ target }) => this.#point(nodeAt(target));
    element.onmouseleave = element.onblur = () => this.#point(null);
    element.onfocus = () => this.#current || this.#goTo(this.#rows()[0]);
    element.onmousedown = ({ target }) => this.#makeCurrent(target.closest(".row"));
    element.onclick = (event) => this.#click(event);
    element.onkeydown = (event) => this.#key(event);
  }

  show(objects) {
    this.objects = objects;
    this.#drawn.clear();
    this.#branches.clear();
    this.#current = null;
    fill(this.element).scrollTop = 0;
    if (!objects) return;
    const members = objects.kind(0) === "list" ? objects.parts(0) : [0];
    this.#branches.set(0, { group: this.element, members, built: 0 });
    this.#extend(0);
    // Level by level. The map grows while it is read.
    for (const list of this.#branches.keys())
      if (list && this.#drawn.size < 4 * OPEN_AT_FIRST) this.#setOpen(list, true);
  }

  get current() {
    return nodeAt(this.#current);
  }

  /** Opens the way to the first node and scrolls to it, if `reveal`. */
  mark(kind, nodes, reveal = false) {
    for (const element of this.#marked[kind]) element.classList.remove(kind);
    if (reveal && nodes.length) this.#reveal(nodes[0]);
    const nearest = (node) =>
      this.objects
        .lineage(node)
        .map((outer) => this.#drawn.get(outer))
        .find(Boolean);
    this.#marked[kind] = nodes.map(nearest).filter(Boolean);
    for (const element of this.#marked[kind]) element.classList.add(kind);
    const row = reveal && this.#marked[kind][0]?.closest(".row");
    if (row) row.scrollIntoView({ block: "nearest" });
    if (row && kind === "chosen") this.#makeCurrent(row);
  }

  #reveal(node) {
    const lineage = this.objects.lineage(node).reverse();
    lineage.slice(0, -1).forEach((list, depth) => {
      const branch = this.#branches.get(list);
      if (!branch) return;
      if (list) this.#setOpen(list, true);
      const index = branch.members.indexOf(lineage[depth + 1]);
      if (index >= branch.built || index < branch.first) this.#jump(list, index);
    });
  }

  /** Far down a long list, the members in between are left unbuilt. */
  #jump(list, index) {
    const branch = this.#branches.get(list);
    branch.first = branch.built = index - (index % MEMBERS_AT_ONCE);
    fill(
      branch.group,
      branch.first &&
        this.#more(`… ${number(branch.first)} before`, () => this.#jump(list, branch.first - 1)),
    );
    for (const [node, element] of this.#drawn) if (!this.element.contains(element)) this.#drawn.delete(node);
    this.#extend(list);
  }

  #extend(list) {
    const branch = this.#branches.get(list);
    const members = branch.members.slice(branch.built, (branch.built += MEMBERS_AT_ONCE));
    branch.group.append(...members.map((member) => this.#item(member)));
    const left = branch.members.length - branch.built;
    if (left > 0) branch.group.append(this.#more(`… ${number(left)} more`, () => this.#extend(list)));
  }

  #more(text, build) {
    const row = h("div.row.note", {}, text);
    const item = h("div", { role: "treeitem", id: `${this.#id}-more${++trees}` }, row);
    row.onclick = () => {
      const index = this.#rows().indexOf(row);
      item.remove();
      build();
      this.#goTo(this.#rows()[index]);
    };
    return item;
  }

  #item(node) {
    const list = this.objects.innermostValue(node);
    const members = this.objects.kind(list) === "list" ? this.objects.parts(list) : [];
    const row = h(
      "div.row",
      {},
      members.length > 0 && h("span.twist", { ariaHidden: "true" }, "▸"),
      this.#inline(node, list),
    );
    const item = h("div", { role: "treeitem", id: `${this.#id}-${node}` }, row);
    row.dataset.node = node;
    this.#drawn.set(node, row);
    if (members.length) {
      item.ariaExpanded = "false";
      this.#branches.set(list, {
        item,
        members,
        built: 0,
        group: item.appendChild(h("div", { role: "group", hidden: true })),
      });
    }
    return item;
  }

  /** `folded` is the list whose members get rows of their own. */
  #inline(node, folded, role = "") {
    const { objects } = this;
    const sign = (text) => h("span.sign", {}, text);
    const inner = (part, as = role) => this.#inline(part, folded, as);
    const [first, second] = objects.parts(node);
    const content =
      {
        attributed: () => [inner(first, ".attribute"), sign(" => "), inner(second)],
        link: () => [
          inner(first),
          h("span.anchor", { title: `Follow ${objects.own(node)}` }, `<${ending(objects.own(node))}>`),
        ],
        list: () => {
          const members = objects.parts(node);
          if (node === folded) return sign(members.length ? `{${counted(members.length, "member")}}` : "{}");
          const some = members.slice(0, 12).map((part, index) => [index > 0 && sign(", "), inner(part)]);
          return [sign("{"), some, sign(members.length > 12 ? ", …}" : "}")];
        },
        null: () => sign("null"),
      }[objects.kind(node)]?.() ??
      (clipped(objects.own(node), LONGEST_TEXT) || sign('""'));
    const element = h(`span${role}`, {}, content);
    if (first === undefined && objects.own(node).length > 50)
      element.title = clipped(objects.own(node), 1000);
    element.dataset.node = node;
    this.#drawn.set(node, element);
    return element;
  }

  #setOpen(list, isOpen) {
    const branch = this.#branches.get(list);
    if (isOpen && !branch.built) this.#extend(list);
    branch.group.hidden = !isOpen;
    branch.item.ariaExpanded = String(isOpen);
    branch.item.querySelector(".twist").textContent = isOpen ? "▾" : "▸";
  }

  #rows = () =>
    [...this.element.querySelectorAll(".row")].filter((row) => !row.closest("[role=group][hidden]"));

  #point(node) {
    this.mark("pointed", node === null ? [] : [node]);
    this.handlers.point?.(node);
  }

  #makeCurrent(row) {
    if (!row) return;
    this.#current?.classList.remove("current");
    (this.#current = row).classList.add("current");
    this.element.setAttribute("aria-activedescendant", row.parentElement.id);
  }

  #goTo(row) {
    if (!row) return;
    this.#makeCurrent(row);
    row.scrollIntoView({ block: "nearest" });
    this.#point(nodeAt(row));
  }

  #click({ target, ctrlKey, metaKey, shiftKey }) {
    const node = nodeAt(target);
    if (node === null) return;
    const value = this.objects.innermostValue(node);
    const link = this.objects.linkAround(node);
    const follows =
      link !== undefined && this.handlers.follow && (ctrlKey || metaKey || target.matches(".anchor"));
    if (target.matches(".twist"))
      this.#setOpen(value, target.closest("[role=treeitem]").ariaExpanded !== "true");
    else if (follows) this.handlers.follow(link);
    else this.handlers.pick(value, shiftKey);
  }

  #key(event) {
    const row = this.#current;
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const rows = this.#rows();
    const move = (step) => () =>
      this.#goTo(rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(row) + step))]);
    const node = nodeAt(row);
    const isOpen = row.parentElement.ariaExpanded;
    const fold = (open) => this.#setOpen(this.objects.innermostValue(node), open);
    const link = node === null ? undefined : this.objects.linkAt(node);
    const action = {
      ArrowDown: move(1),
      ArrowUp: move(-1),
      PageDown: move(10),
      PageUp: move(-10),
      Home: move(-rows.length),
      End: move(rows.length),
      ArrowRight: () => (isOpen === "false" ? fold(true) : isOpen && move(1)()),
      ArrowLeft: () =>
        isOpen === "true" ? fold(false) : this.#goTo(row.closest("[role=group]")?.previousSibling),
      Enter: () => (event.shiftKey && link !== undefined ? this.handlers.follow?.(link) : row.click()),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }
}

function nodeAt(element) {
  const node = element?.closest("[data-node]")?.dataset.node;
  return node === undefined ? null : Number(node);
}

/** The last part of an address, which is what tells one link of a page from another. */
function ending(url) {
  const [, path, rest] = url.match(/^([^?#]*)(.*)$/s);
  const last = path.match(/[^/]*\/?$/)[0];
  if (rest) return clipped(`${last.length > 12 ? "…" : last}${rest}`, 24);
  return last.length > 3 ? clipped(last, 24) : path.replace(/^.+(.{20})$/s, "…$1");
}

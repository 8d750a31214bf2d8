// An object as the server sends it: its nodes in reading order, each [kind, end, text or anchor].

export class Objects {
  constructor(nodes) {
    this.nodes = nodes;
    this.parents = new Int32Array(nodes.length).fill(-1);
    nodes.forEach((_, node) => this.parts(node).forEach((part) => (this.parents[part] = node)));
  }

  kind = (node) => this.nodes[node]?.[0];
  end = (node) => this.nodes[node][1];
  own = (node) => this.nodes[node][2];

  parts(node) {
    const found = [];
    for (let part = node + 1; part < this.end(node); part = this.end(part)) found.push(part);
    return found;
  }

  /** The node, and all around it from the inside out. */
  lineage(node) {
    const found = [];
    for (; node >= 0; node = this.parents[node]) found.push(node);
    return found;
  }

  /** What stands after the last `=>`. */
  innermostValue(node) {
    while (this.kind(node) === "attributed") node = this.end(node + 1);
    return node;
  }

  linkAround = (node) => this.lineage(node).find((outer) => this.kind(outer) === "link");

  /** The link that a row of the tree shows, as its value or as an attribute. */
  linkAt(node) {
    const near = [this.linkAround(this.innermostValue(node)), node + 1];
    return near.find((one) => this.kind(one) === "link" && one < this.end(node));
  }

  /** The number of the outermost list's member that holds the node. */
  memberNumber = (node) => (this.kind(0) === "list" ? this.parts(0).indexOf(this.lineage(node).at(-2)) : 0);

  /** The way to the node as `Editor` counts: members, where an attributed object has those of its value. */
  place(node) {
    const place = this.kind(0) === "list" ? [] : [0];
    const lineage = this.lineage(node).reverse();
    for (const [depth, inner] of lineage.slice(1).entries()) {
      const outer = lineage[depth];
      if (this.kind(outer) === "list") place.push(this.parts(outer).indexOf(inner));
      else if (inner === outer + 1) break;
      else if (this.kind(inner) !== "list") place.push(0);
    }
    return place;
  }

  /** The attributed object that this node is, or is the attribute or the plain value of; or else the member. */
  editable(node) {
    const named = this.lineage(node).findLast((one) => this.#isName(one));
    if (named !== undefined) node = this.parents[named];
    const outer = this.parents[node];
    return this.kind(node) !== "attributed" && this.kind(outer) === "attributed" ? outer : node;
  }

  #isName = (node) => this.parents[node] === node - 1 && ["attributed", "link"].includes(this.kind(node - 1));

  text(node) {
    if (this.kind(node) === "link") return this.text(node + 1);
    if (this.kind(node) === "attributed") return this.text(this.end(node + 1));
    return this.kind(node) === "list"
      ? this.parts(node)
          .map((part) => this.text(part))
          .join(" ")
      : this.own(node);
  }

  /** A name for the value at this node, from the column or the label that it stands under. */
  suggestedName(node, isLabel) {
    const names = (outer) =>
      ["column", "label"].includes(this.own(outer)) && this.text(outer + 1) !== "Image";
    const isRightUnder = (outer) =>
      this.innermostValue(outer) === node && outer === this.editable(node) && isLabel(outer + 1);
    const outer = this.lineage(node).find(
      (each) =>
        this.kind(each) === "attributed" && this.end(each + 1) <= node && (names(each) || isRightUnder(each)),
    );
    return outer === undefined ? "" : identifier(this.text(outer + 1));
  }
}

export function identifier(text) {
  const words = text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const name = words.length > 4 ? "" : words.map((word) => word[0].toUpperCase() + word.slice(1)).join("");
  return /^\p{L}/u.test(name) ? name : "";
}

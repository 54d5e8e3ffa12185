// The flame graph. The library gets only the frames that are wide enough to see, and so the page
// stays quick however many stacks there are. Zooming and searching use the whole tree.
/* exported FlameGraph */

/** @typedef {{name: string, value: number, node: number, fade: boolean, children: Frame[]}} Frame */

class FlameGraph {
  /** @param {Profile} profile */
  constructor(profile) {
    const count = profile.nodeParents.length;
    this.profile = profile;
    this.firstChild = new Int32Array(count);
    this.nextSibling = new Int32Array(count);
    for (let node = count - 1; node > 0; node--) {
      this.nextSibling[node] = this.firstChild[profile.nodeParents[node]];
      this.firstChild[profile.nodeParents[node]] = node;
    }
    this.bytes = new Float64Array(count); // With all that is called from the node.
    this.found = new Float64Array(count); // The part of that whose stacks have a match.
    this.matches = profile.labels.map(() => false);
    this.focus = 0;
  }

  /**
   * Gives the bytes whose stacks have a match.
   * @param {Measure} measure
   * @param {boolean[]} matches By label.
   */
  show(measure, matches) {
    const { nodeParents, nodeLabels } = this.profile;
    this.matches = matches;
    this.bytes.fill(0);
    this.found.fill(0);
    measure.nodes.forEach((node, stack) => (this.bytes[node] += measure.bytes[stack]));
    for (let node = nodeParents.length - 1; node > 0; node--) {
      if (matches[nodeLabels[node]]) this.found[node] = this.bytes[node];
      this.bytes[nodeParents[node]] += this.bytes[node];
      this.found[nodeParents[node]] += this.found[node];
    }
    this.zoom(this.bytes[this.focus] ? this.focus : 0);
    return this.found[0];
  }

  /**
   * @param {number} node
   * @param {Frame[]} children
   * @returns {Frame}
   */
  frame(node, children, value = this.bytes[node]) {
    const name = this.profile.labels[this.profile.nodeLabels[node]];
    return { name, value, node, children, fade: node < this.focus };
  }

  /**
   * @param {number} node
   * @param {number} least
   * @returns {Frame}
   */
  visibleTree(node, least) {
    const children = [];
    for (let child = this.firstChild[node]; child; child = this.nextSibling[child])
      if (this.bytes[child] >= least) children.push(this.visibleTree(child, least));
    children.sort((first, second) => second.value - first.value);
    return this.frame(node, children);
  }

  /** @param {{data: Frame}} drawn */
  colour({ data: { node, name } }) {
    if (node && this.matches[this.profile.nodeLabels[node]]) return "#d98ae6";
    if (this.found[0] && !this.found[node]) return "#e4e7ea";
    const shade = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 30, 0);
    return `hsl(${14 + shade} 88% 66%)`;
  }

  /** @param {{data: Frame}} drawn */
  describe({ data: { node, name } }) {
    const share = ((100 * this.bytes[node]) / this.bytes[0]).toFixed(1);
    return `${formatNumber(this.bytes[node])} B (${share}%): ${name}`;
  }

  /** @param {number} focus */
  zoom(focus) {
    const box = byId("flame");
    const narrowest = 3; // Pixels.
    this.focus = focus;
    byId("reset").hidden = !focus;
    box.replaceChildren();
    if (!this.bytes[0]) {
      box.append("Nothing, by this measure.");
      return;
    }
    let tree = this.visibleTree(focus, (narrowest * this.bytes[focus]) / box.clientWidth);
    for (let node = focus; node;) {
      node = this.profile.nodeParents[node];
      tree = this.frame(node, [tree], tree.value);
    }
    const chart = flamegraph()
      .width(box.clientWidth)
      .inverted(true)
      .transitionDuration(0)
      .label((drawn) => this.describe(drawn))
      .setColorMapper((drawn) => this.colour(drawn))
      .setDetailsElement(byId("details"))
      .onClick((drawn) => this.zoom(drawn.data.node));
    d3.select(box).datum(tree).call(chart);
    // The library would grow each bar from nothing.
    for (const bar of box.querySelectorAll("g"))
      bar.firstElementChild?.setAttribute("width", bar.getAttribute("width") ?? "0");
  }
}

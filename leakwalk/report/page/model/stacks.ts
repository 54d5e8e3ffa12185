// The tree of frames in which each stack is a path. Node 0 is the top, and a parent comes before
// its children, so one pass in order of number serves for a walk of the tree.
import { type Data, indexesOf } from "./data";

/** 1 for each stack, node or lot that is in a set. */
export type Mask = Uint8Array;

/** Where each stack ends: its innermost node, and that node's frame, which is its site. */
export interface Ends {
  nodes: Int32Array;
  sites: Int32Array;
}

/** What is in each of the sets. Null stands for everything. */
export function allOf(first: Mask, ...others: (Mask | null)[]): Mask {
  let mask = first;
  for (const other of others) {
    if (!other) continue;
    if (mask === first) mask = first.slice();
    for (let i = 0; i < mask.length; i++) mask[i] &= other[i];
  }
  return mask;
}

export function maskOf(length: number, isIn: (index: number) => unknown): Mask {
  const mask = new Uint8Array(length);
  for (let i = 0; i < length; i++) mask[i] = isIn(i) ? 1 : 0;
  return mask;
}

export function equalTo(numbers: Int32Array, wanted: number): Mask {
  const mask = new Uint8Array(numbers.length);
  for (let i = 0; i < mask.length; i++) mask[i] = +(numbers[i] === wanted);
  return mask;
}

export function either(one: Mask, other: Mask): Mask {
  const mask = new Uint8Array(one.length);
  for (let i = 0; i < mask.length; i++) mask[i] = one[i] | other[i];
  return mask;
}

/** For each index, whether it is in the set. It is far quicker than a callback for each. */
export function lookUp(indexes: Int32Array, set: Mask): Mask {
  const mask = new Uint8Array(indexes.length);
  for (let i = 0; i < mask.length; i++) mask[i] = set[indexes[i]];
  return mask;
}

/** Adds to a set of nodes all that are below them. */
export function spreadDown(parents: ArrayLike<number>, marked: Mask): Mask {
  for (let node = 1; node < marked.length; node++) marked[node] |= marked[parents[node]];
  return marked;
}

/** Adds to each node's amount those of all that are below it. */
export function sumUp(parents: ArrayLike<number>, amounts: Float64Array): Float64Array {
  for (let node = amounts.length - 1; node > 0; node--) amounts[parents[node]] += amounts[node];
  return amounts;
}

export class Tree {
  private readonly firstChild: Int32Array;
  private readonly nextSibling: Int32Array;

  constructor(readonly parents: Int32Array) {
    this.firstChild = new Int32Array(parents.length);
    this.nextSibling = new Int32Array(parents.length);
    for (let node = parents.length - 1; node > 0; node--) {
      this.nextSibling[node] = this.firstChild[parents[node]];
      this.firstChild[parents[node]] = node;
    }
  }

  children(node: number): number[] {
    const children = [];
    for (let child = this.firstChild[node]; child; child = this.nextSibling[child])
      children.push(child);
    return children;
  }

  /** The node and those above it, without the top. */
  lineage(node: number): number[] {
    const nodes = [];
    for (; node; node = this.parents[node]) nodes.push(node);
    return nodes;
  }
}

export class Stacks extends Tree {
  readonly frames: Int32Array; // By node.
  readonly blamed: Ends;
  readonly folded: Ends; // The same sites, with each run of library frames as one or none.
  readonly whole: Ends; // Through wrappers and libraries.
  readonly count: number;
  readonly all: Mask;

  constructor({ nodes, stacks }: Data) {
    super(indexesOf(nodes.parents));
    this.frames = indexesOf(nodes.frames);
    const ends = (nodes: Int32Array) => ({
      nodes,
      sites: nodes.map((node) => this.frames[node]),
    });
    this.blamed = ends(indexesOf(stacks.blamed));
    const likeBlamed = (nodes: Int32Array) =>
      nodes.every((node, stack) => node === this.blamed.nodes[stack]) ? this.blamed : ends(nodes);
    this.folded = likeBlamed(indexesOf(stacks.folded));
    this.whole = likeBlamed(indexesOf(stacks.whole));
    this.count = stacks.blamed.length;
    this.all = new Uint8Array(this.count).fill(1);
  }

  /** The stacks that have one of some frames anywhere, in a wrapper too. */
  through(frames: Mask): Mask {
    const marked = spreadDown(this.parents, lookUp(this.frames, frames).fill(0, 0, 1));
    return either(lookUp(this.whole.nodes, marked), lookUp(this.blamed.nodes, marked));
  }

  /** The stacks whose outermost frames are these. */
  startingWith(path: number[], ends: Ends): Mask {
    const marked = new Uint8Array(this.frames.length);
    let node: number | undefined = 0;
    for (const frame of path) {
      node = this.children(node).find((child) => this.frames[child] === frame);
      if (node === undefined) return new Uint8Array(this.count);
    }
    marked[node] = 1;
    return lookUp(ends.nodes, spreadDown(this.parents, marked));
  }

  /** The stacks whose innermost frames are these. */
  endingWith(path: number[], ends: Ends): Mask {
    return maskOf(this.count, (stack) => {
      let node = ends.nodes[stack];
      for (const frame of path) {
        if (this.frames[node] !== frame) return false;
        node = this.parents[node];
      }
      return true;
    });
  }
}

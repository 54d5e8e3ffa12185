// The tree that the flame graph draws. It has only the frames that are wide enough to see, so the
// page stays quick however many stacks there are.
import type { Scope } from "./scope";
import { type Stacks, sumUp } from "./stacks";

export interface Branch {
  frame: number;
  bytes: number;
  width: number; // The bytes, or of a change, those that grew and those that shrank together.
  children: Branch[];
}

const widestFirst = (one: Branch, other: Branch) => other.width - one.width;

/** From the outermost callers to the sites. `narrowest` is a part of the whole width. */
export function fromCallers(stacks: Stacks, scope: Scope, narrowest: number): Branch {
  const bytes = new Float64Array(stacks.parents.length);
  const widths = scope.amounts.before ? new Float64Array(bytes.length) : bytes;
  for (let stack = 0; stack < stacks.count; stack++) {
    if (!scope.stacks[stack]) continue;
    bytes[scope.ends.nodes[stack]] += scope.amounts.bytes[stack];
    if (widths !== bytes) widths[scope.ends.nodes[stack]] += Math.abs(scope.amounts.bytes[stack]);
  }
  sumUp(stacks.parents, bytes);
  if (widths !== bytes) sumUp(stacks.parents, widths);

  const branch = (node: number): Branch => ({
    frame: stacks.frames[node],
    bytes: bytes[node],
    width: widths[node],
    children: stacks
      .children(node)
      .filter((child) => widths[child] > narrowest * widths[0])
      .map(branch)
      .sort(widestFirst),
  });
  return branch(0);
}

/** The stacks that are being followed outwards, a row of the graph at a time. They stay in their
 * order, which is that of their nodes in memory. */
interface Climb {
  count: number;
  nodes: Int32Array;
  amounts: Float64Array;
  places: Int32Array; // In the latest row.
}

/** The callers of a row's branches, wide or not. Each stack gets its place among them. */
function nextRow({ frames }: Stacks, { count, nodes, amounts, places }: Climb, above: number) {
  const row = { frames: [] as number[], parents: [] as number[] };
  const sums: number[] = []; // The bytes and the width of each.
  const known = Array.from({ length: above }, () => new Map<number, number>());
  const latest = new Int32Array(above).fill(-1);
  for (let at = 0; at < count; at++) {
    const frame = frames[nodes[at]];
    const parent = places[at];
    let place = latest[parent];
    if (place < 0 || row.frames[place] !== frame) {
      place = latest[parent] = known[parent].get(frame) ?? row.frames.length;
      if (place === row.frames.length) {
        known[parent].set(frame, place);
        row.frames.push(frame);
        row.parents.push(parent);
        sums.push(0, 0);
      }
    }
    sums[2 * place] += amounts[at];
    sums[2 * place + 1] += Math.abs(amounts[at]);
    places[at] = place;
  }
  return { ...row, sums };
}

/** Takes each stack a frame further, if it has one, and if `kept` has a place for it and not -1. */
function goOn({ parents }: Stacks, climb: Climb, kept: Int32Array) {
  const { count, nodes, amounts, places } = climb;
  let left = 0;
  for (let at = 0; at < count; at++) {
    nodes[left] = parents[nodes[at]];
    amounts[left] = amounts[at];
    places[left] = kept[places[at]];
    if (nodes[left] && places[left] >= 0) left++;
  }
  climb.count = left;
}

/** From the sites to their callers. */
export function fromSites(stacks: Stacks, scope: Scope, narrowest: number): Branch {
  const nodes = new Int32Array(stacks.count);
  const climb = { count: 0, nodes, places: nodes.slice(), amounts: new Float64Array(nodes.length) };
  const top: Branch = { frame: 0, bytes: 0, width: 0, children: [] };
  for (let stack = 0; stack < stacks.count; stack++) {
    const bytes = scope.stacks[stack] && scope.amounts.bytes[stack];
    top.bytes += bytes;
    top.width += Math.abs(bytes);
    nodes[climb.count] = scope.ends.nodes[stack];
    if (bytes && scope.ends.nodes[stack]) climb.amounts[climb.count++] = bytes;
  }

  for (let above = [top]; climb.count;) {
    const { frames, parents, sums } = nextRow(stacks, climb, above.length);
    const seen: Branch[] = [];
    const kept = Int32Array.from(frames, (frame, place) => {
      const branch = { frame, bytes: sums[2 * place], width: sums[2 * place + 1], children: [] };
      if (branch.width <= narrowest * top.width) return -1;
      above[parents[place]].children.push(branch);
      return seen.push(branch) - 1;
    });
    above.forEach(({ children }) => children.sort(widestFirst));
    above = seen;
    goOn(stacks, climb, kept);
  }
  return top;
}

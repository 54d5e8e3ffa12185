// The tree that the flame graph draws. It has only the frames that are wide enough to see, so the
// page stays quick however many stacks there are.
import type { Scope } from "./scope";
import { scratch } from "./scratch";
import { type Stacks, sumUp } from "./stacks";

export interface Branch {
  frame: number;
  bytes: number;
  width: number; // The bytes, or of a change, those that grew and those that shrank together.
  children: Branch[];
}

const RECENT = 4096;
const room = {
  bytes: scratch(Float64Array),
  widths: scratch(Float64Array),
  nodes: scratch(Int32Array),
  places: scratch(Int32Array),
  amounts: scratch(Float64Array),
};

const widestFirst = (one: Branch, other: Branch) => other.width - one.width;

/** By node, with all that are below it. */
function sumByNode({ parents }: Stacks, scope: Scope, kind: "bytes" | "widths") {
  const { stacks, ends } = scope;
  const { bytes } = scope.amounts;
  const sums = room[kind](parents.length);
  const sign = kind === "widths" ? -1 : 1;
  for (let stack = 0; stack < stacks.length; stack++)
    sums[ends.nodes[stack]] += stacks[stack] * Math.max(bytes[stack], sign * bytes[stack]);
  return sumUp(parents, sums);
}

/** From the outermost callers to the sites. `narrowest` is a part of the whole width. */
export function fromCallers(stacks: Stacks, scope: Scope, narrowest: number): Branch {
  const bytes = sumByNode(stacks, scope, "bytes");
  const widths = scope.amounts.before ? sumByNode(stacks, scope, "widths") : bytes;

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
  const latest = new Int32Array(RECENT); // By a hash, since a Map is slow to ask for each stack.
  for (let at = 0; at < count; at++) {
    const frame = frames[nodes[at]];
    const parent = places[at];
    const hash = (31 * parent + frame) & (RECENT - 1);
    let place = latest[hash] - 1;
    if (place < 0 || row.frames[place] !== frame || row.parents[place] !== parent) {
      place = known[parent].get(frame) ?? row.frames.length;
      latest[hash] = place + 1;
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

function startClimb({ stacks, amounts: { bytes }, ends }: Scope): Climb {
  const nodes = room.nodes(stacks.length);
  const amounts = room.amounts(stacks.length);
  let count = 0;
  for (let stack = 0; stack < stacks.length; stack++) {
    nodes[count] = ends.nodes[stack];
    amounts[count] = bytes[stack];
    if (stacks[stack] && bytes[stack] && ends.nodes[stack]) count++;
  }
  return { count, nodes, amounts, places: room.places(stacks.length) };
}

/** From the sites to their callers. */
export function fromSites(stacks: Stacks, scope: Scope, narrowest: number): Branch {
  const climb = startClimb(scope);
  const { bytes, grown } = scope.totals;
  const top: Branch = { frame: 0, bytes, width: 2 * grown - bytes, children: [] };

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

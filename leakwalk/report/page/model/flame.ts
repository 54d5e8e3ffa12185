// The tree that the flame graph draws. It has only the frames that are wide enough to see, so the
// page stays quick however many stacks there are.
import type { Amounts } from "./scope";
import { scratch } from "./scratch";
import { type Ends, type Mask, type Stacks, sumUp } from "./stacks";

export interface Branch {
  frame: number;
  bytes: number;
  moved: number; // The bytes, or of a change, those that grew and those that shrank together.
  children: Branch[];
}

/** Only the branches on the path to the chosen frame are drawn, and all that are below it. Each has
 * the amount that choosing it would select. */
export interface FlameScope {
  stacks: Mask; // With no frame chosen.
  ends: Ends;
  amounts: Amounts;
  path: number[];
}

const NARROWEST = 1 / 200; // Of the chosen frame's width.

const RECENT = 4096;
const room = {
  bytes: scratch(Float64Array),
  widths: scratch(Float64Array),
  nodes: scratch(Int32Array),
  places: scratch(Int32Array),
  amounts: scratch(Float64Array),
};

const widestFirst = (one: Branch, other: Branch) => other.moved - one.moved;

const isOnPath = (path: number[], depth: number, frame: number) => frame === (path[depth] ?? frame);

/** By node, with all that are below it. */
function sumByNode({ parents }: Stacks, scope: FlameScope, kind: "bytes" | "widths") {
  const { stacks, ends } = scope;
  const { bytes } = scope.amounts;
  const sums = room[kind](parents.length);
  const sign = kind === "widths" ? -1 : 1;
  for (let stack = 0; stack < stacks.length; stack++)
    sums[ends.nodes[stack]] += stacks[stack] * Math.max(bytes[stack], sign * bytes[stack]);
  return sumUp(parents, sums);
}

/** From the outermost callers to the sites. */
export function fromCallers(stacks: Stacks, scope: FlameScope): Branch {
  const bytes = sumByNode(stacks, scope, "bytes");
  const widths = scope.amounts.before ? sumByNode(stacks, scope, "widths") : bytes;

  const { path } = scope;

  function branch(node: number, depth: number, narrowest: number): Branch {
    if (depth === path.length) narrowest = NARROWEST * widths[node];
    const children = stacks
      .children(node)
      .filter((child) => widths[child] > narrowest && isOnPath(path, depth, stacks.frames[child]))
      .map((child) => branch(child, depth + 1, narrowest))
      .sort(widestFirst);
    return { frame: stacks.frames[node], bytes: bytes[node], moved: widths[node], children };
  }
  return branch(0, 0, 0);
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

function startClimb({ stacks, amounts: { bytes }, ends }: FlameScope): Climb {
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
export function fromSites(stacks: Stacks, scope: FlameScope): Branch {
  const climb = startClimb(scope);
  const top: Branch = { frame: 0, bytes: 0, moved: 0, children: [] };
  for (let at = 0; at < climb.count; at++) {
    top.bytes += climb.amounts[at];
    top.moved += Math.abs(climb.amounts[at]);
  }

  for (let above = [top], depth = 0, narrowest = 0; climb.count; depth++) {
    if (depth === scope.path.length) narrowest = NARROWEST * above[0].moved;
    const { frames, parents, sums } = nextRow(stacks, climb, above.length);
    const seen: Branch[] = [];
    const kept = Int32Array.from(frames, (frame, place) => {
      const branch = { frame, bytes: sums[2 * place], moved: sums[2 * place + 1], children: [] };
      if (branch.moved <= narrowest || !isOnPath(scope.path, depth, frame)) return -1;
      above[parents[place]].children.push(branch);
      return seen.push(branch) - 1;
    });
    above.forEach(({ children }) => children.sort(widestFirst));
    above = seen;
    goOn(stacks, climb, kept);
  }
  return top;
}

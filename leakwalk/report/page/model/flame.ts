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

/** From the sites to their callers. */
export function fromSites(stacks: Stacks, scope: Scope, narrowest: number): Branch {
  const { frames, parents } = stacks;
  const { bytes } = scope.amounts;
  const reached = scope.ends.nodes.slice(); // By stack: its next node outwards.
  const next = new Int32Array(stacks.count); // The stacks of a branch are a list, ending at -1.
  const start = (frame: number) => ({ frame, bytes: 0, width: 0, first: -1 });
  type Group = ReturnType<typeof start>;
  const join = (group: Group, stack: number) => {
    group.bytes += bytes[stack];
    group.width += Math.abs(bytes[stack]);
    next[stack] = group.first;
    group.first = stack;
  };

  const top = start(0);
  for (let stack = 0; stack < stacks.count; stack++)
    if (scope.stacks[stack] && bytes[stack]) join(top, stack);

  function branch(group: Group): Branch {
    const callers = new Map<number, Group>();
    let caller = start(-1);
    for (let stack = group.first, after; stack >= 0; stack = after) {
      const node = reached[stack];
      after = next[stack];
      if (!node) continue;
      if (caller.frame !== frames[node]) {
        caller = callers.get(frames[node]) ?? start(frames[node]);
        if (caller.first < 0) callers.set(caller.frame, caller);
      }
      reached[stack] = parents[node];
      join(caller, stack);
    }
    const seen = [...callers.values()].filter(({ width }) => width > narrowest * top.width);
    return { ...group, children: seen.map(branch).sort(widestFirst) };
  }
  return branch(top);
}

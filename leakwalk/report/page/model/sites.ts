// The rows of the table of sites, and the stacks of one site.
import type { Profile } from "./profile";
import type { Scope } from "./scope";
import { scratch } from "./scratch";

/** The measures that have buttons and columns of their own. */
export const USUAL_MEASURES = ["peak", "live", "total", "temporary", "leaked"];

/** Each column's amounts by site. The keys are "bytes", maybe "blocks", and others for context. */
export type SiteColumns = Map<string, Float64Array>;

export function siteColumns(profile: Profile, scope: Scope): SiteColumns {
  const { amounts, butForSite, ends } = scope;
  const columns: SiteColumns = new Map();
  const add = (key: string, byStack?: Float64Array) => {
    if (!byStack) return;
    const sums = new Float64Array(profile.frames.length);
    for (let stack = 0; stack < byStack.length; stack++)
      if (butForSite[stack]) sums[ends.sites[stack]] += byStack[stack];
    columns.set(key, sums);
  };

  add("bytes", amounts.bytes);
  add("blocks", amounts.blocks);
  if (amounts.before) {
    add("before", amounts.before.bytes);
    add("after", amounts.after.bytes);
    return columns;
  }
  for (const name of scope.unit.item === "block" ? USUAL_MEASURES : []) {
    const measure = scope.run.measures.get(name);
    if (measure?.total && measure.usage.bytes !== amounts.bytes) add(name, measure.usage.bytes);
  }
  return columns;
}

export interface SiteStack {
  node: number;
  bytes: number;
  blocks: number;
}

const room = {
  rowOf: scratch(Int32Array),
  nodes: scratch(Int32Array),
  bytes: scratch(Float64Array),
  blocks: scratch(Float64Array),
};

/** A row for each node that the site's stacks end in, from row 1 on. Several can end in one. */
function rowsOfSite(profile: Profile, { amounts, butForSite, ends }: Scope, site: number) {
  const rowOf = room.rowOf(profile.stacks.parents.length);
  const nodes = room.nodes(butForSite.length + 1);
  const bytes = room.bytes(nodes.length);
  const blocks = room.blocks(nodes.length);
  let rows = 0;
  for (let stack = 0; stack < butForSite.length; stack++) {
    if (!butForSite[stack] || ends.sites[stack] !== site) continue;
    const row = (rowOf[ends.nodes[stack]] ||= ++rows);
    nodes[row] = ends.nodes[stack];
    bytes[row] += amounts.bytes[stack];
    if (amounts.blocks) blocks[row] += amounts.blocks[stack];
  }
  return { rows, nodes, bytes, blocks };
}

/** The largest, and how many there are in all. */
export function stacksOfSite(profile: Profile, scope: Scope, site: number, most: number) {
  const { rows, nodes, bytes, blocks } = rowsOfSite(profile, scope, site);
  const largest: SiteStack[] = [];
  let count = 0;
  let least = -1; // That a stack must pass to be among them.
  for (let row = 1; row <= rows; row++) {
    if (!bytes[row] && !blocks[row]) continue;
    count++;
    if (Math.abs(bytes[row]) <= least) continue;
    let place = largest.length;
    while (place && Math.abs(largest[place - 1].bytes) < Math.abs(bytes[row])) place--;
    largest.splice(place, 0, { node: nodes[row], bytes: bytes[row], blocks: blocks[row] });
    largest.length = Math.min(largest.length, most);
    if (largest.length === most) least = Math.abs(largest[most - 1].bytes);
  }
  return { largest, count };
}

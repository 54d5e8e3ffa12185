// The rows of the table of sites, and the stacks of one site.
import type { Profile } from "./profile";
import type { Scope } from "./scope";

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

/** The largest, and how many there are in all. */
export function stacksOfSite(profile: Profile, scope: Scope, site: number, most: number) {
  const { amounts, butForSite, ends } = scope;
  const bytes = new Float64Array(profile.stacks.parents.length);
  const blocks = new Float64Array(bytes.length);
  for (let stack = 0; stack < butForSite.length; stack++) {
    if (!butForSite[stack] || ends.sites[stack] !== site) continue;
    bytes[ends.nodes[stack]] += amounts.bytes[stack];
    blocks[ends.nodes[stack]] += amounts.blocks?.[stack] ?? 0;
  }

  const largest: SiteStack[] = [];
  let count = 0;
  for (let node = 1; node < bytes.length; node++) {
    if (!bytes[node] && !blocks[node]) continue;
    count++;
    let place = largest.length;
    while (place && Math.abs(largest[place - 1].bytes) < Math.abs(bytes[node])) place--;
    if (place === most) continue;
    largest.splice(place, 0, { node, bytes: bytes[node], blocks: blocks[node] });
    largest.length = Math.min(largest.length, most);
  }
  return { largest, count };
}

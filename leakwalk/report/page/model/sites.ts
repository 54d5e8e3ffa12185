// The rows of the table of sites, and all that is known of one.
import { type Evidence, evidenceOf, type Lots, typesOf } from "./holding";
import type { Remember } from "./memory";
import type { Profile } from "./profile";
import { isOfHeap } from "./run";
import type { Scope } from "./scope";
import { scratch } from "./scratch";
import { allOf, equalTo, lookUp, type Mask } from "./stacks";
import { useOfLots, useOfStacks, type UseSum } from "./use";
import { type Part, partsOf } from "./walk";

/** The measures that have buttons and columns of their own. */
export const USUAL_MEASURES = ["peak", "live", "total", "temporary", "leaked"];

export interface SiteRows {
  /** Amounts by site. The keys are "bytes", maybe "blocks", and others for context. */
  columns: Map<string, Float64Array>;
  bytes: Float64Array;
  order: number[]; // The sites that have rows, largest first.
  types: Map<number, string>; // By site: that of most of its selected bytes at the walk.
}

function columnsOf(profile: Profile, scope: Scope) {
  const { amounts, butForSite, ends } = scope;
  const columns: SiteRows["columns"] = new Map();
  const bySite = (byStack: Float64Array) => {
    const sums = new Float64Array(profile.frames.length);
    for (let stack = 0; stack < byStack.length; stack++)
      if (butForSite[stack]) sums[ends.sites[stack]] += byStack[stack];
    return sums;
  };
  const bytes = bySite(amounts.bytes);

  columns.set("bytes", bytes);
  if (amounts.blocks) columns.set("blocks", bySite(amounts.blocks));
  if (amounts.before) {
    columns.set("before", bySite(amounts.before.bytes));
    columns.set("after", bySite(amounts.after.bytes));
  } else if (isOfHeap(scope.measure) && !scope.picksBlocks) {
    for (const name of USUAL_MEASURES) {
      const measure = scope.run.measures.get(name);
      if (measure?.total && measure.usage.bytes !== amounts.bytes)
        columns.set(name, bySite(measure.usage.bytes));
    }
  }
  return { columns, bytes };
}

function typesBySite(
  profile: Profile,
  { ends }: Scope,
  { walk: { lots }, base, holder, type }: Lots,
) {
  const { types } = profile.data;
  const chosen = allOf(base, holder, type);
  const whole = new Float64Array(profile.frames.length);
  const typed = new Map<number, number>(); // By site and type, as one number.
  for (let lot = 0; lot < chosen.length; lot++) {
    if (!chosen[lot]) continue;
    const site = ends.sites[lots.stacks[lot]];
    const key = site * types.length + lots.types[lot];
    whole[site] += lots.bytes[lot];
    if (lots.types[lot]) typed.set(key, (typed.get(key) ?? 0) + lots.bytes[lot]);
  }
  const found: SiteRows["types"] = new Map();
  for (const [key, bytes] of typed) {
    const site = Math.floor(key / types.length);
    if (2 * bytes > whole[site]) found.set(site, types[key % types.length]);
  }
  return found;
}

/** A site with none of the selection has a row if the table is sorted by something that it has. */
export function siteRowsOf(
  profile: Profile,
  scope: Scope,
  lots: Lots | undefined,
  sort: string,
  remember: Remember,
): SiteRows {
  const { amounts, butForSite, ends, picksBlocks } = scope;
  const { columns, bytes } = remember("columns", [amounts, butForSite, ends, picksBlocks], () =>
    columnsOf(profile, scope),
  );
  const sorted = sort.replace(/^-/, "");
  const order = remember("order", [columns, sorted], () => {
    const deciding = ["bytes", "blocks", sorted].flatMap((key) => columns.get(key) ?? []);
    return [...profile.frames.keys()]
      .filter((site) => deciding.some((column) => column[site]))
      .sort((one, other) => Math.abs(bytes[other]) - Math.abs(bytes[one]));
  });
  const types = remember("site types", [ends, lots?.base, scope.picks], () =>
    lots ? typesBySite(profile, scope, lots) : new Map(),
  );
  return { columns, bytes, order, types };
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

/** A row for each node that the stacks end in, from row 1 on. Several can end in one. */
function rowsOfStacks({ stacks }: Profile, { amounts, ends }: Scope, chosen: Mask) {
  const unfolded = (ends === stacks.folded ? stacks.blamed : ends).nodes;
  const rowOf = room.rowOf(stacks.parents.length);
  const nodes = room.nodes(chosen.length + 1);
  const bytes = room.bytes(nodes.length);
  const blocks = room.blocks(nodes.length);
  let rows = 0;
  for (let stack = 0; stack < chosen.length; stack++) {
    if (!chosen[stack]) continue;
    const row = (rowOf[unfolded[stack]] ||= ++rows);
    nodes[row] = unfolded[stack];
    bytes[row] += amounts.bytes[stack];
    if (amounts.blocks) blocks[row] += amounts.blocks[stack];
  }
  return { rows, nodes, bytes, blocks };
}

/** The largest, and how many there are in all. */
function largestStacks(profile: Profile, scope: Scope, chosen: Mask, most: number) {
  const { rows, nodes, bytes, blocks } = rowsOfStacks(profile, scope, chosen);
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

export interface SiteFacts extends Evidence {
  site: number;
  stacks: (most: number) => { largest: SiteStack[]; count: number };
  types: Part[]; // These, like the evidence, are of its selected blocks at the walk.
  use?: UseSum;
}

export function siteFactsOf(
  profile: Profile,
  scope: Scope,
  lots: Lots | undefined,
  site: number,
): SiteFacts {
  const { run, measure, ends, picksBlocks } = scope;
  const ofSite = equalTo(ends.sites, site);
  const stacks = allOf(ofSite, scope.butForSite);
  const facts = { site, stacks: (most: number) => largestStacks(profile, scope, stacks, most) };
  // The whole run's use is by stack, so it cannot be told of only some of a stack's blocks.
  const isOfBlocks = picksBlocks || measure.isOfWalk || !!measure.lots;
  const use =
    isOfHeap(measure) && !isOfBlocks && run.use ? useOfStacks(run.use, stacks) : undefined;
  if (!lots) return { ...facts, use, types: [], clues: [], stores: [] };

  const { walk, base, holder, type } = lots;
  const chosen = allOf(lookUp(walk.lots.stacks, ofSite), base, holder, type);
  return {
    ...facts,
    ...evidenceOf(profile, walk, chosen),
    types: partsOf(typesOf(profile, walk, chosen)),
    use: use ?? (run.use && useOfLots(walk, chosen)),
  };
}

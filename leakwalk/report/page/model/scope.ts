// What a selection comes to: an amount for each stack, the stacks that count, and the walk's lots
// that do. A part of the page leaves out its own choice, so that choosing does not empty it.
import type { Remember } from "./memory";
import type { Profile } from "./profile";
import { isOfHeap, type Measure, type Run, type Usage } from "./run";
import { search } from "./search";
import { measureOf, runOf, type Selection } from "./selection";
import { allOf, either, type Ends, equalTo, lookUp, type Mask } from "./stacks";
import { stacksOfLots, sum, type Walk } from "./walk";

/** With `before`, the amounts are changes. */
export interface Amounts extends Usage {
  before?: Usage;
  after: Usage;
}

/** The lots of one walk that each choice picks. Null stands for all. */
export interface Picks {
  walk: Walk;
  search: Mask | null;
  holder: Mask | null;
  type: Mask | null;
}

export interface Scope {
  run: Run;
  earlier?: Run; // If it is the change between two runs.
  measure: Measure;
  /** The snapshots that the amounts are of. Other resources have stacks only at the end. */
  moments: number[];
  ends: Ends; // As the flame graph has them.
  amounts: Amounts;
  unpicked: Amounts; // Of all the blocks of each stack.
  matchingFrames?: Mask;
  picks: Map<Run, Picks>;
  /** Some choice is of blocks, and not of whole stacks. */
  picksBlocks: boolean;
  /** That can be followed only at the walk, so the amounts are of those blocks' whole stacks. */
  isWider: boolean;
  stacks: Mask;
  butForSite: Mask;
  butForFrame: Mask; // That of the flame graph's present direction.
  butForBlocks: Mask; // With no site, holder or type chosen.
  ofSite: Mask | null;
  /** Of the chosen stacks: the sum, that of those that grew, and the one before a change. `whole`
   * is the sum of all. */
  totals: { bytes: number; grown: number; blocks?: number; before?: number; whole: number };
}

const NO_MOMENTS: number[] = [];

function minus(after: Float64Array, before: Float64Array) {
  const change = new Float64Array(after.length);
  for (let stack = 0; stack < change.length; stack++) change[stack] = after[stack] - before[stack];
  return change;
}

function amountsFrom([after, before]: Usage[]): Amounts {
  if (!before) return { ...after, after };
  const blocks = after.blocks && before.blocks && minus(after.blocks, before.blocks);
  return { bytes: minus(after.bytes, before.bytes), blocks, before, after };
}

function sumOver(amounts: Float64Array, stacks: Mask, least = -Infinity) {
  let total = 0;
  for (let stack = 0; stack < stacks.length; stack++)
    total += stacks[stack] * Math.max(amounts[stack], least);
  return total;
}

const totalsOf = ({ bytes, blocks, before }: Amounts, stacks: Mask) => ({
  bytes: sumOver(bytes, stacks),
  grown: sumOver(bytes, stacks, 0),
  blocks: blocks && sumOver(blocks, stacks),
  before: before && sumOver(before.bytes, stacks),
});

function picksOf(
  profile: Profile,
  runs: Run[],
  { holder, type }: Selection,
  found?: Map<Walk, Mask>,
) {
  const picks = new Map<Run, Picks>();
  for (const run of runs) {
    const { walk } = run;
    if (!walk) continue;
    picks.set(run, {
      walk,
      search: found?.get(walk) ?? null,
      holder: holder ? lookUp(walk.lots.holders, profile.holdersUnder(holder)) : null,
      type: type ? equalTo(walk.lots.types, type) : null,
    });
  }
  return picks;
}

/** The stacks that have any block of the chosen holder and type. */
function stacksPicked(picks: Map<Run, Picks>, count: number): Mask {
  return [...picks.values()]
    .map(({ walk, holder, type }) => stacksOfLots(walk, allOf(walk.all, holder, type), count))
    .reduce(either, new Uint8Array(count));
}

function usagePicked(run: Run, measure: string, picks?: Picks): Usage {
  const kinds = measureOf(run, measure).lots ?? null;
  return run.usageOf(
    picks ? allOf(picks.walk.all, picks.search, picks.holder, picks.type, kinds) : null,
  );
}

export function scopeOf(profile: Profile, selection: Selection, remember: Remember): Scope {
  const { path, turnedPath, site, holder, type, side } = selection;
  const { stacks } = profile;
  const run = runOf(profile, side);
  const measure = measureOf(run, selection.measure);
  const moments = isOfHeap(measure) && selection.time.length ? selection.time : NO_MOMENTS;
  const earlier = side === "change" && !selection.time.length ? profile.earlier : undefined;
  const runs = remember("runs", [run, earlier], () => (earlier ? [run, earlier] : [run]));
  const walked = isOfHeap(measure) && runs;
  const ends = selection.showsWrappers ? stacks.whole : stacks.folded;

  const found = remember("found", [selection.search, walked], () =>
    selection.search.trim() ? search(profile, selection.search, walked || []) : undefined,
  );
  const picks = remember("picks", [walked, holder, type, found?.lots], () =>
    picksOf(profile, walked || [], selection, found?.lots),
  );
  const picksBlocks = !!(holder || type || found?.lots);
  const isExact = picksBlocks && measure.isOfWalk && !moments.length;

  const unpicked = remember("unpicked", [runs, measure, moments], () =>
    amountsFrom(
      moments.length
        ? moments.map((moment) => run.liveAt(moment)).reverse()
        : runs.map((run) => measureOf(run, measure.name).usage),
    ),
  );
  const amounts = remember("amounts", [unpicked, isExact && picks], () =>
    isExact
      ? amountsFrom(runs.map((run) => usagePicked(run, measure.name, picks.get(run))))
      : unpicked,
  );

  const onPath = remember("onPath", [path, ends], () =>
    path.length ? stacks.startingWith(path, ends) : null,
  );
  const onTurned = remember("onTurned", [turnedPath, ends], () =>
    turnedPath.length ? stacks.endingWith(turnedPath, ends) : null,
  );
  const ofSite = remember("ofSite", [site, ends], () => (site ? equalTo(ends.sites, site) : null));
  const held = remember("held", [picks], () =>
    holder || type ? stacksPicked(picks, stacks.count) : null,
  );
  // At a time, a measure of part of the heap still says which stacks are meant.
  const given = [found?.stacks ?? null, (moments.length && measure.stacks) || null];
  const among = (name: string, ...sets: (Mask | null)[]) =>
    remember(name, [...given, ...sets], () => allOf(stacks.all, ...given, ...sets));
  const chosen = among("stacks", onPath, onTurned, held, ofSite);

  return {
    run,
    earlier,
    measure,
    moments,
    ends,
    amounts,
    unpicked,
    matchingFrames: found?.frames,
    picks,
    picksBlocks,
    isWider: picksBlocks && !isExact,
    stacks: chosen,
    butForSite: among("butForSite", onPath, onTurned, held),
    butForFrame: among("butForFrame", selection.isTurned ? onPath : onTurned, held, ofSite),
    butForBlocks: among("butForBlocks", onPath, onTurned),
    ofSite,
    totals: remember("totals", [amounts, chosen], () => ({
      ...totalsOf(amounts, chosen),
      whole: sum(unpicked.bytes),
    })),
  };
}

/** Blocks that have not changed between two runs are still something to look at. */
export const isEmpty = ({ totals, earlier }: Scope) =>
  !totals.bytes && !totals.grown && !totals.blocks && !(earlier && totals.before);

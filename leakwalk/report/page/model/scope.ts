// What a selection comes to: an amount for each stack, and the stacks that count. Every part of the
// page draws from this. A part leaves out its own choice, so that choosing does not empty it.
import type { Profile } from "./profile";
import { HEAP, type Run, sum, type Unit, type Usage, WALK } from "./run";
import { runOf, type Selection } from "./selection";
import { both, type Ends, type Mask } from "./stacks";

/** With `before`, the amounts are changes. */
export interface Amounts extends Usage {
  before?: Usage;
  after: Usage;
}

export interface Scope {
  run: Run;
  earlier?: Run; // If it is the change between two runs.
  ends: Ends;
  amounts: Amounts;
  unit: Unit;
  matchingFrames: Mask;
  butForSite: Mask;
  butForHolder: Mask;
  stacks: Mask;
  /** The stacks that the measure or the time is about. */
  isCounted: (stack: number) => boolean;
  /** Of the chosen stacks: the sum, and that of those that grew. `whole` is the sum of all. */
  totals: { bytes: number; grown: number; blocks?: number; whole: number };
}

const minus = (after: Float64Array, before: Float64Array) =>
  after.map((amount, stack) => amount - before[stack]);

function amountsFrom(after: Usage, before?: Usage): Amounts {
  if (!before) return { ...after, after };
  const blocks = after.blocks && before.blocks && minus(after.blocks, before.blocks);
  return { bytes: minus(after.bytes, before.bytes), blocks, before, after };
}

function measured({ measure, time }: Selection, run: Run, earlier?: Run): Amounts {
  const usage = (run: Run) => run.measures.get(measure)?.usage ?? run.emptyUsage();
  if (time.length === 2) return amountsFrom(run.liveAt(time[1]), run.liveAt(time[0]));
  if (time.length) return amountsFrom(run.liveAt(time[0]));
  return amountsFrom(usage(run), earlier && usage(earlier));
}

const has = (usage: Usage | undefined, stack: number) =>
  !!usage && (usage.bytes[stack] !== 0 || !!usage.blocks?.[stack]);

/** The peak and the total are ways to see the whole heap, and so leave no stack out. */
function countedBy({ measure, time }: Selection, all: Amounts): (stack: number) => boolean {
  if (time.length === 2) return (stack) => all.bytes[stack] > 0;
  if (!time.length && ["peak", "total"].includes(measure)) return () => true;
  return (stack) => has(all.after, stack) || has(all.before, stack);
}

function sumOver(amounts: Float64Array, stacks: Mask, least = -Infinity) {
  let total = 0;
  for (let stack = 0; stack < stacks.length; stack++)
    total += stacks[stack] * Math.max(amounts[stack], least);
  return total;
}

const totalsOf = ({ bytes, blocks }: Amounts, stacks: Mask) => ({
  bytes: sumOver(bytes, stacks),
  grown: sumOver(bytes, stacks, 0),
  blocks: blocks && sumOver(blocks, stacks),
});

/** The earlier mask if it is the same, so that the parts which draw from it need not work again. */
function kept(mask: Mask, earlier?: Mask): Mask {
  if (!earlier || mask === earlier) return mask;
  for (let stack = 0; stack < mask.length; stack++) if (mask[stack] !== earlier[stack]) return mask;
  return earlier;
}

export function scopeOf(profile: Profile, selection: Selection, last?: Scope): Scope {
  const { search, path, site, holder, time } = selection;
  const { stacks } = profile;
  const run = runOf(profile, selection.side);
  const earlier = selection.side === "change" ? profile.earlier : undefined;
  const ends = selection.showsWrappers ? stacks.whole : stacks.blamed;
  const all = measured(selection, run, earlier);

  const matchingFrames = profile.framesMatching(search);
  const found = search.trim() ? stacks.through(matchingFrames) : null;
  const onPath = path.length
    ? stacks[selection.isPathTurned ? "endingWith" : "startingWith"](path, ends)
    : null;
  const holders = holder ? profile.holdersUnder(holder) : null;
  const held = holders && amountsFrom(run.heldBy(holders), earlier?.heldBy(holders));

  const isFound = both(found ?? stacks.all, onPath);
  const isHeld = held && stacks.mask((stack) => has(held.after, stack) || has(held.before, stack));
  const isOfSite = site ? stacks.mask((stack) => ends.sites[stack] === site) : null;
  const butForSite = kept(both(isFound, isHeld), last?.butForSite);
  const butForHolder = both(isFound, isOfSite);
  const chosen = kept(both(butForSite, isOfSite), last?.stacks);
  // Only at the walk is it known which of a stack's blocks a holder has.
  const amounts = held && selection.measure === WALK && !time.length ? held : all;
  return {
    run,
    earlier,
    ends,
    amounts,
    unit: (!time.length && run.measures.get(selection.measure)) || HEAP,
    matchingFrames,
    butForSite,
    butForHolder,
    stacks: chosen,
    isCounted: countedBy(selection, all),
    totals: { ...totalsOf(amounts, chosen), whole: sum(all.bytes) },
  };
}

// What the walk knows of the selected blocks: their holders, types, chains and clues. All of it is
// from one moment, so another measure or time can only pick the stacks whose blocks are shown.
import type { Amount, Chain, ClueCount, Cycle } from "./data";
import type { Remember } from "./memory";
import type { Profile } from "./profile";
import type { Run, Usage } from "./run";
import type { Picks, Scope } from "./scope";
import { measureOf } from "./selection";
import { allOf, lookUp, type Mask, maskOf } from "./stacks";
import { type Part, partsOf, stacksOfLots, type Sums, sumsBy, type Walk } from "./walk";

/** A walk's selected lots, with no site, holder or type chosen, and those that each of these picks. */
export interface Lots extends Picks {
  base: Mask;
  site: Mask | null;
}

/** What tracking says of some lots. The key of a store is its frame. */
export interface Evidence {
  clues: ClueCount[];
  stores: Part[];
}

export interface TypeRow extends Part {
  before?: Amount; // In the earlier run.
}

export interface Holding {
  walk: Walk;
  /** By holder, with all that it retains. The second is of every block. */
  selected: Sums;
  whole: Sums;
  before?: Sums; // The selected blocks of the earlier run.
  types: TypeRow[];
  /** The amount of each is that of its selected blocks, and the largest come first. */
  chains: (Amount & { chain: Chain; evidence: () => Evidence })[];
  cycles: (Amount & { cycle: Cycle })[];
  undrawn: Amount; // On chains that the page does not have.
}

const has = (usage: Usage | undefined, stack: number) =>
  !!usage && (usage.bytes[stack] !== 0 || !!usage.blocks?.[stack]);

/** The peak and the total are ways to see the whole heap, and so leave no stack out. */
function stacksCounted({ measure, moments, unpicked }: Scope): Mask | null {
  const { bytes, after, before } = unpicked;
  if (moments.length === 2) return maskOf(bytes.length, (stack) => bytes[stack] > 0);
  if (!moments.length && (measure.isOfWalk || ["peak", "total"].includes(measure.name)))
    return null;
  return maskOf(bytes.length, (stack) => has(after, stack) || has(before, stack));
}

/** A measure of leaks picks blocks of its kinds. Leaks are found after the walk, so a stack may
 * have had none by then, and then all its blocks are shown. */
function lotsOfKind(run: Run, walk: Walk, scope: Scope): Mask | null {
  const { lots, isOfWalk, usage } = measureOf(run, scope.measure.name);
  if (!lots || scope.moments.length) return null;
  if (isOfWalk) return lots;
  const hadAny = stacksOfLots(walk, lots, usage.bytes.length);
  const { stacks } = walk.lots;
  return maskOf(lots.length, (lot) =>
    hadAny[stacks[lot]] ? lots[lot] : usage.blocks[stacks[lot]],
  );
}

export function lotsOf(run: Run | undefined, scope: Scope, remember: Remember): Lots | undefined {
  const picks = run && scope.picks.get(run);
  if (!picks) return undefined;
  const { walk, search } = picks;
  const { butForBlocks, ofSite, unpicked } = scope;
  const name = run === scope.run ? "lots" : "earlier lots";
  const base = remember(name, [walk, butForBlocks, unpicked, search], () =>
    allOf(
      lookUp(walk.lots.stacks, allOf(butForBlocks, stacksCounted(scope))),
      search,
      lotsOfKind(run, walk, scope),
    ),
  );
  return remember(`${name}, picked`, [picks, base, ofSite], () => ({
    ...picks,
    base,
    site: ofSite && lookUp(walk.lots.stacks, ofSite),
  }));
}

/** Clues that read the same are one, with the grade and the story of the largest. */
function cluesOf(profile: Profile, { clues: { lots, clues, counts } }: Walk, chosen: Mask) {
  const sums = new Map<string, ClueCount & { largest: number; rank: number }>();
  for (let row = 0, rank = 0; row < lots.length; row++) {
    rank = lots[row] === lots[row - 1] ? rank + 1 : 0;
    if (!chosen[lots[row]]) continue;
    const { text } = profile.data.clues[clues[row]];
    const sum = sums.get(text) ?? { clue: 0, count: 0, largest: -1, rank };
    const isLargest = counts[row] > sum.largest;
    sums.set(text, {
      ...(isLargest ? { clue: clues[row], largest: counts[row], rank } : sum),
      count: sum.count + counts[row],
    });
  }
  return [...sums.values()].sort((one, other) => one.rank - other.rank || other.count - one.count);
}

export function evidenceOf(profile: Profile, walk: Walk, chosen: Mask): Evidence {
  const stores = sumsBy(walk.lots, walk.lots.stores, profile.frames.length, chosen);
  return {
    clues: cluesOf(profile, walk, chosen),
    stores: partsOf(stores).filter(({ key }) => key),
  };
}

export const typesOf = (profile: Profile, { lots }: Walk, chosen: Mask) =>
  sumsBy(lots, lots.types, profile.data.types.length, chosen);

function typeRows(profile: Profile, ...runs: (Lots | undefined)[]): TypeRow[] {
  const [after, before] = runs.map(
    (lots) => lots && typesOf(profile, lots.walk, allOf(lots.base, lots.site, lots.holder)),
  );
  if (!after || !before) return after ? partsOf(after) : [];
  const at = ({ bytes, blocks }: Sums, key: number) => ({ bytes: bytes[key], blocks: blocks[key] });
  const size = (key: number) => Math.abs(after.bytes[key] - before.bytes[key]);
  return [...after.bytes.keys()]
    .filter((key) => after.blocks[key] || before.blocks[key])
    .sort((one, other) => size(other) - size(one))
    .map((key) => ({ key, ...at(after, key), before: at(before, key) }));
}

function chainsOf(profile: Profile, { walk, base, site, holder, type }: Lots) {
  const { lots } = walk;
  const chosen = allOf(base, site, holder, type);
  const chains = sumsBy(lots, lots.chains, walk.chains.length + 1, chosen);
  const cycles = sumsBy(lots, lots.cycles, walk.cycles.length + 1, chosen);
  const drawn = (sums: Sums) => partsOf(sums).filter(({ key }) => key);
  const onChain = (key: number) =>
    maskOf(chosen.length, (at) => chosen[at] && lots.chains[at] === key);
  return {
    chains: drawn(chains).map(({ key, ...amount }) => ({
      ...amount,
      chain: walk.chains[key - 1],
      evidence: () => evidenceOf(profile, walk, onChain(key)),
    })),
    cycles: drawn(cycles).map(({ key, ...amount }) => ({ ...amount, cycle: walk.cycles[key - 1] })),
    undrawn: { bytes: chains.bytes[0], blocks: chains.blocks[0] },
  };
}

export function holdingOf(
  profile: Profile,
  lots: Lots,
  old: Lots | undefined,
  remember: Remember,
): Holding {
  const { walk } = lots;
  const earlier = old?.walk.hasGraph ? old : undefined;
  const retained = ({ walk, base, site, type }: Lots) =>
    profile.retained(walk, allOf(base, site, type));
  return remember("holding", [lots, earlier], () => ({
    walk,
    selected: retained(lots),
    whole: remember("whole", [walk], () => profile.retained(walk, null)),
    before: earlier && retained(earlier),
    types: typeRows(profile, lots, earlier),
    ...chainsOf(profile, lots),
  }));
}

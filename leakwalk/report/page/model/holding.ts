// What holds the selected blocks. All of it is from one moment, that of the walk, so another
// measure or time can only pick the stacks whose blocks are shown.
import type { Chain, Cycle } from "./data";
import type { Profile } from "./profile";
import type { Walk } from "./run";
import type { Scope } from "./scope";
import type { Selection } from "./selection";
import { sumUp } from "./stacks";

const LOST_KINDS = ["definite", "indirect"];

export interface Amount {
  bytes: number;
  blocks: number;
}

/** By holder, with all that it retains. */
export type Retained = Record<keyof Amount, Float64Array>;

export interface Holding {
  selected: Retained;
  whole: Retained;
  before?: Retained; // The same stacks, in the earlier run.
  /** These two are under the chosen holder, largest first. */
  chains: (Amount & { chain: Chain })[];
  cycles: Cycle[];
  undrawn: Amount; // On chains that the page does not have.
}

function retained(profile: Profile, { lots }: Walk, counts: (lot: number) => unknown): Retained {
  const bytes = new Float64Array(profile.holders.length);
  const blocks = new Float64Array(bytes.length);
  for (let lot = 0; lot < lots.bytes.length; lot++) {
    if (!counts(lot)) continue;
    bytes[lots.holders[lot]] += lots.bytes[lot];
    blocks[lots.holders[lot]] += lots.blocks[lot];
  }
  const { parents } = profile.holderTree;
  return { bytes: sumUp(parents, bytes), blocks: sumUp(parents, blocks) };
}

/** A measure of leaks picks blocks of its kinds. Leaks are found after the walk, so a stack may
 * have had none by then, and then all its blocks are shown. */
function lotFilter(profile: Profile, { lots }: Walk, scope: Scope, { measure, time }: Selection) {
  const wanted = time.length ? [] : measure === "leaked" ? LOST_KINDS : [measure];
  const isWanted = profile.data.kinds.map((kind) => wanted.includes(kind));
  const hasWanted = new Uint8Array(profile.stacks.count);
  for (let lot = 0; lot < lots.kinds.length; lot++)
    if (isWanted[lots.kinds[lot]]) hasWanted[lots.stacks[lot]] = 1;

  const stacks = profile.stacks.mask(
    (stack) => scope.butForHolder[stack] && scope.isCounted(stack),
  );
  return (lot: number) =>
    stacks[lots.stacks[lot]] && (isWanted[lots.kinds[lot]] || !hasWanted[lots.stacks[lot]]);
}

function chainsOf(profile: Profile, walk: Walk, counts: (lot: number) => unknown) {
  const { lots } = walk;
  const isLost = profile.data.kinds.map((kind) => LOST_KINDS.includes(kind));
  const chains = walk.chains.map((chain) => ({ chain, bytes: 0, blocks: 0 }));
  const undrawn = { bytes: 0, blocks: 0 };
  const hasLost = new Uint8Array(profile.frames.length);
  for (let lot = 0; lot < lots.bytes.length; lot++) {
    if (!counts(lot)) continue;
    const sum = lots.chains[lot] < 0 ? undrawn : chains[lots.chains[lot]];
    sum.bytes += lots.bytes[lot];
    sum.blocks += lots.blocks[lot];
    if (isLost[lots.kinds[lot]]) hasLost[profile.stacks.blamed.sites[lots.stacks[lot]]] = 1;
  }
  const largestFirst = (one: Amount, other: Amount) => other.bytes - one.bytes;
  return {
    chains: chains.filter(({ blocks }) => blocks).sort(largestFirst),
    cycles: walk.cycles
      .filter((cycle) => [cycle, ...cycle.links].some(({ site }) => hasLost[site]))
      .sort(largestFirst),
    undrawn,
  };
}

export const retainedByAll = (profile: Profile, walk: Walk) => retained(profile, walk, () => true);

export function holdingOf(
  profile: Profile,
  walk: Walk,
  scope: Scope,
  selection: Selection,
): Omit<Holding, "whole"> {
  const counts = lotFilter(profile, walk, scope, selection);
  const under = profile.holdersUnder(selection.holder);
  const earlier = scope.earlier?.walk;
  return {
    selected: retained(profile, walk, counts),
    before: earlier?.hasGraph
      ? retained(profile, earlier, lotFilter(profile, earlier, scope, selection))
      : undefined,
    ...chainsOf(profile, walk, (lot) => counts(lot) && under[walk.lots.holders[lot]]),
  };
}

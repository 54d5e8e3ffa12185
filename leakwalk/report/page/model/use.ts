// How the blocks of some stacks were used, how large they were and how long they lived.
import { amountsOf, indexesOf, type UseData } from "./data";
import type { Mask } from "./stacks";
import { sum, sumsBy, type Walk } from "./walk";

export const UNUSED_KINDS = ["Never touched", "Never read", "Idle"];
const [FATE_LIVE, FATE_FREED] = [0, 2];

export const readUse = (data: UseData) => ({
  stacks: indexesOf(data.stacks),
  bytes: amountsOf(data.bytes),
  blocks: amountsOf(data.blocks),
  smallest: amountsOf(data.smallest),
  largest: amountsOf(data.largest),
  lifetimeDigits: indexesOf(data.lifetimeDigits),
  kinds: indexesOf(data.kinds),
  fates: indexesOf(data.fates),
});

export type Use = ReturnType<typeof readUse>;

export interface Bin {
  least: number;
  most: number;
  blocks: number;
}

function addTo(bins: Bin[], index: number, least: number, most: number, blocks: number) {
  const bin = (bins[index] ??= { least, most, blocks: 0 });
  bin.least = Math.min(bin.least, least);
  bin.most = Math.max(bin.most, most);
  bin.blocks += blocks;
}

/** `held` is the bytes that are live or were held for most of the run, and `unused` its parts. */
export interface UseSum extends Record<"sizes" | "lifetimes" | "ages", Bin[]> {
  held: number;
  unused: number[];
  isOfWalk: boolean;
}

/** Of a block at the walk, only the kind of its use is known. */
export function useOfLots({ lots }: Walk, chosen: Mask): UseSum {
  const { bytes } = sumsBy(lots, lots.uses, UNUSED_KINDS.length + 1, chosen);
  const unused = [...bytes].slice(0, UNUSED_KINDS.length);
  return { sizes: [], lifetimes: [], ages: [], held: sum(bytes), unused, isOfWalk: true };
}

export function useOfStacks(use: Use, stacks: Mask): UseSum {
  const [sizes, lifetimes, ages]: Bin[][] = [[], [], []];
  const unused = UNUSED_KINDS.map(() => 0);
  let held = 0;
  for (let group = 0; group < use.stacks.length; group++) {
    if (!stacks[use.stacks[group]]) continue;
    const [smallest, blocks] = [use.smallest[group], use.blocks[group]];
    const digits = use.lifetimeDigits[group];
    const times = use.fates[group] === FATE_LIVE ? ages : lifetimes;
    addTo(sizes, Math.ceil(Math.log2(smallest + 1)), smallest, use.largest[group], blocks);
    addTo(times, digits, digits && 10 ** (digits - 1), 10 ** digits, blocks);
    if (use.fates[group] === FATE_FREED) continue;
    held += use.bytes[group];
    if (use.kinds[group] < unused.length) unused[use.kinds[group]] += use.bytes[group];
  }
  const present = (bins: Bin[]) => bins.filter(Boolean);
  return {
    sizes: present(sizes),
    lifetimes: present(lifetimes),
    ages: present(ages),
    held,
    unused,
    isOfWalk: false,
  };
}

// A run's walk: its blocks, in lots that can be summed in any way.
import { type Amount, amountsOf, indexesOf, type LotKey, type WalkData } from "./data";
import type { Mask } from "./stacks";

export type Sums = Record<keyof Amount, Float64Array>;

export function readWalk({ lots: { bytes, blocks, ...keys }, clues, ...walk }: WalkData) {
  const numbers = Object.entries(keys).map(([key, column]) => [key, indexesOf(column)]);
  return {
    ...walk,
    all: new Uint8Array(bytes.length).fill(1),
    lots: {
      ...(Object.fromEntries(numbers) as Record<LotKey, Int32Array>),
      bytes: amountsOf(bytes),
      blocks: amountsOf(blocks),
    },
    clues: {
      lots: indexesOf(clues.lots),
      clues: indexesOf(clues.clues),
      counts: amountsOf(clues.counts),
    },
  };
}

export type Walk = ReturnType<typeof readWalk>;

export function sum(numbers: Float64Array): number {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i];
  return total;
}

/** Sums some rows, or all, by a key of theirs that is below `count`. */
export function sumsBy(rows: Sums, keys: Int32Array, count: number, chosen: Mask | null): Sums {
  const [bytes, blocks] = [new Float64Array(count), new Float64Array(count)];
  for (let row = 0; row < keys.length; row++) {
    if (chosen && !chosen[row]) continue;
    bytes[keys[row]] += rows.bytes[row];
    blocks[keys[row]] += rows.blocks[row];
  }
  return { bytes, blocks };
}

export interface Part extends Amount {
  key: number;
}

/** The keys that have any blocks, largest first. */
export function partsOf({ bytes, blocks }: Sums): Part[] {
  const parts = [];
  for (let key = 0; key < blocks.length; key++)
    if (blocks[key]) parts.push({ key, bytes: bytes[key], blocks: blocks[key] });
  return parts.sort((one, other) => other.bytes - one.bytes);
}

/** The stacks that have any of some lots. */
export function stacksOfLots({ lots }: Walk, chosen: Mask, count: number): Mask {
  const stacks = new Uint8Array(count);
  for (let lot = 0; lot < chosen.length; lot++) stacks[lots.stacks[lot]] |= chosen[lot];
  return stacks;
}

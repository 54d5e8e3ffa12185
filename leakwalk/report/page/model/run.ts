// One run: how much each stack accounts for, by any measure and at any moment.
import { amountsOf, indexesOf, type RunData, type WalkData } from "./data";
import type { Mask } from "./stacks";
import { readUse, type Use } from "./use";

/** By stack. A snapshot counts no blocks. */
export interface Usage {
  bytes: Float64Array;
  blocks?: Float64Array;
}

export interface Unit {
  item: string;
  hasBytes: boolean;
}

export const HEAP: Unit = { item: "block", hasBytes: true };

export interface Measure extends Unit {
  name: string;
  meaning: string;
  total: number;
  usage: Required<Usage>;
}

/** The measure of what was live when the heap was walked. */
export const WALK = "walk";

export function sum(numbers: Float64Array): number {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i];
  return total;
}

function readWalk({ lots, ...walk }: WalkData) {
  return {
    ...walk,
    lots: {
      stacks: indexesOf(lots.stacks),
      holders: indexesOf(lots.holders),
      chains: indexesOf(lots.chains),
      kinds: indexesOf(lots.kinds),
      bytes: amountsOf(lots.bytes),
      blocks: amountsOf(lots.blocks),
    },
  };
}

export type Walk = ReturnType<typeof readWalk>;

const RECENT_MOMENTS = 8;

export class Run {
  readonly measures = new Map<string, Measure>();
  readonly moments;
  readonly heapOverTime: number[]; // By moment.
  readonly walk?: Walk;
  readonly use?: Use;
  private readonly recent = new Map<number, Usage>();

  constructor(
    readonly data: RunData,
    private readonly stackCount: number,
  ) {
    this.moments = data.moments.map((moment) => ({
      ...moment,
      stacks: indexesOf(moment.stacks),
      bytes: amountsOf(moment.bytes),
    }));
    let heap = 0;
    this.heapOverTime = this.moments.map(({ bytes }) => (heap += sum(bytes)));
    for (const { stacks, bytes, blocks, ...names } of data.measures)
      this.addMeasure(names, this.byStack(indexesOf(stacks), amountsOf(bytes), amountsOf(blocks)));
    this.use = data.use && readUse(data.use);
    this.walk = data.walk && readWalk(data.walk);
    if (this.walk?.hasGraph)
      this.addMeasure(
        { ...HEAP, name: WALK, meaning: `live ${this.walk.moment}` },
        this.heldBy(null),
      );
  }

  private addMeasure(names: Omit<Measure, "usage" | "total">, usage: Required<Usage>) {
    this.measures.set(names.name, { ...names, usage, total: sum(usage.bytes) });
  }

  /** The snapshot that stands for a time: the last that is not later. */
  momentAt(time: number): number {
    return Math.max(
      this.moments.findLastIndex((moment) => moment.time <= time),
      0,
    );
  }

  /** What tracking says of a site's blocks, and who stored the pointers to most of them. */
  cluesOf(site: number): string[] {
    const chain = this.walk?.chains.find(({ links }) => links.at(-1)?.site === site);
    const storedIn = chain?.root && chain.links.at(-1)?.storedIn;
    const clues = this.walk?.clues.find((row) => row.site === site)?.clues ?? [];
    return storedIn ? [...clues, `Stored in ${storedIn}`] : clues;
  }

  private byStack(
    stacks: Int32Array,
    bytes: Float64Array,
    blocks: Float64Array,
    counts: (row: number) => unknown = () => true,
  ) {
    const usage = this.emptyUsage();
    for (let row = 0; row < stacks.length; row++) {
      if (!counts(row)) continue;
      usage.bytes[stacks[row]] += bytes[row];
      usage.blocks[stacks[row]] += blocks[row];
    }
    return usage;
  }

  emptyUsage(): Required<Usage> {
    return { bytes: new Float64Array(this.stackCount), blocks: new Float64Array(this.stackCount) };
  }

  /** The blocks of some holders, or of all. */
  heldBy(holders: Mask | null): Required<Usage> {
    if (!this.walk) return this.emptyUsage();
    const lots = this.walk.lots;
    const counts = (lot: number) => !holders || holders[lots.holders[lot]];
    return this.byStack(lots.stacks, lots.bytes, lots.blocks, counts);
  }

  /** The latest few are kept, since other parts of a selection change more often than its time. */
  liveAt(moment: number): Usage {
    let usage = this.recent.get(moment);
    if (usage) return usage;
    const live = new Float64Array(this.stackCount);
    for (const { stacks, bytes } of this.moments.slice(0, moment + 1))
      for (let i = 0; i < stacks.length; i++) live[stacks[i]] += bytes[i];
    if (this.recent.size === RECENT_MOMENTS) this.recent.clear();
    this.recent.set(moment, (usage = { bytes: live }));
    return usage;
  }
}

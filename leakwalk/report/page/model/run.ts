// One run: how much each stack accounts for, by any measure and at any moment.
import { amountsOf, indexesOf, type RunData } from "./data";
import { lookUp, type Mask, maskOf } from "./stacks";
import { readUse, type Use } from "./use";
import { readWalk, sum, type Sums, sumsBy, type Walk } from "./walk";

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

export const isOfHeap = ({ item }: Unit) => item === HEAP.item;

export interface Measure extends Unit {
  name: string;
  meaning: string;
  total: number;
  usage: Sums;
  /** Its blocks are the walk's, so it is known which of them a holder has. */
  isOfWalk: boolean;
  /** If it is a kind of leak: the lots that were of that kind at the walk. */
  lots?: Mask;
  /** If it is a part of the heap: the stacks that have any of it. */
  stacks?: Mask;
}

/** The measure of what was live when the heap was walked. */
export const WALK = "walk";

const OF_WHOLE_HEAP = ["peak", "live", "total", "freed", WALK];
const LOST_KINDS = ["definite", "indirect"];
const RECENT_MOMENTS = 8;

export class Run {
  readonly measures = new Map<string, Measure>();
  readonly moments;
  readonly heapOverTime: number[]; // By moment.
  readonly readings: RunData["readings"]; // In order of time.
  readonly walk?: Walk;
  readonly use?: Use;
  private readonly recent = new Map<number, Usage>();

  constructor(
    readonly data: RunData,
    private readonly stackCount: number,
    private readonly kinds: string[],
  ) {
    this.moments = data.moments.map((moment) => ({
      ...moment,
      stacks: indexesOf(moment.stacks),
      bytes: amountsOf(moment.bytes),
    }));
    let heap = 0;
    this.heapOverTime = this.moments.map(({ bytes }) => (heap += sum(bytes)));
    this.readings = data.readings.toSorted((one, other) => one.time - other.time);
    this.use = data.use && readUse(data.use);
    this.walk = data.walk && readWalk(data.walk);
    for (const { stacks, bytes, blocks, ...names } of data.measures) {
      const rows = { bytes: amountsOf(bytes), blocks: amountsOf(blocks) };
      this.addMeasure(names, sumsBy(rows, indexesOf(stacks), stackCount, null));
    }
    // An inspection has one moment, which is that of its walk.
    if (data.inspection) this.measures.delete("peak");
    else if (this.walk?.hasGraph)
      this.addMeasure({ ...HEAP, name: WALK, meaning: "live at the walk" }, this.usageOf(null));
  }

  private addMeasure(names: Pick<Measure, keyof Unit | "name" | "meaning">, usage: Sums) {
    const { name } = names;
    const wanted = name === "leaked" ? LOST_KINDS : [name];
    const kinds = maskOf(this.kinds.length, (kind) => wanted.includes(this.kinds[kind]));
    const lots = kinds.includes(1) ? this.walk && lookUp(this.walk.lots.kinds, kinds) : undefined;
    const isPart = isOfHeap(names) && !OF_WHOLE_HEAP.includes(name);
    const isInspected = !!this.data.inspection && !!this.walk;
    this.measures.set(name, {
      ...names,
      ...(isInspected && name === "live" && { meaning: "live" }),
      usage,
      total: sum(usage.bytes),
      isOfWalk: name === WALK || (isInspected && (name === "live" || !!lots)),
      lots,
      stacks: isPart ? maskOf(this.stackCount, (stack) => usage.blocks[stack]) : undefined,
    });
  }

  /** Of some of the walk's lots, or of all. */
  usageOf(chosen: Mask | null): Sums {
    const count = this.stackCount;
    if (this.walk) return sumsBy(this.walk.lots, this.walk.lots.stacks, count, chosen);
    return { bytes: new Float64Array(count), blocks: new Float64Array(count) };
  }

  /** What a choice of time falls on. For another resource than the heap, that is its readings. */
  pointsOf(unit: Unit): { time: number; number?: number }[] {
    return isOfHeap(unit)
      ? this.moments
      : this.readings.map(({ time, snapshot }) => ({ time, number: snapshot }));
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

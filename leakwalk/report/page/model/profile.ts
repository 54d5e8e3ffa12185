// All that the page has been given, ready to be asked. It never changes.
import { matchHolders, measureThatChanged, type Moves } from "./comparison";
import type { Data, Frame, Holder } from "./data";
import { type Measure, Run } from "./run";
import { type Mask, spreadDown, Stacks, sumUp, Tree } from "./stacks";
import { type Sums, sumsBy, type Walk } from "./walk";

export class Profile {
  readonly frames: Frame[];
  readonly holders: Holder[];
  readonly stacks: Stacks;
  readonly holderTree: Tree;
  readonly run: Run;
  readonly earlier?: Run; // In a comparison.
  readonly measures: Measure[]; // Of the later run, and only those that both have.
  readonly firstMeasure: string;
  readonly walkMeasure?: string; // That of all the walk's blocks.
  readonly isInspected: boolean; // And so its stacks are groups of blocks and their holders.
  readonly moves: Moves;

  constructor(readonly data: Data) {
    this.frames = data.frames;
    this.holders = data.holders;
    this.stacks = new Stacks(data);
    this.holderTree = new Tree(Int32Array.from(data.holders, (holder) => holder.parent));
    [this.run, this.earlier] = data.runs
      .map((run) => new Run(run, this.stacks.count, data.kinds))
      .reverse();
    this.isInspected = !!this.run.data.inspection;
    this.measures = [...this.run.measures.values()].filter(
      ({ name }) => !this.earlier || this.earlier.measures.has(name),
    );
    const names = this.measures.map(({ name }) => name);
    const wanted = data.measure ?? (this.earlier ? measureThatChanged(this, this.earlier) : "peak");
    this.firstMeasure = names.includes(wanted) ? wanted : "live";
    this.walkMeasure = this.measures.find(({ isOfWalk, lots }) => isOfWalk && !lots)?.name;
    this.moves = matchHolders(this);
  }

  /** By holder: how much of some lots it has, with all that it retains. */
  retained({ lots }: Walk, chosen: Mask | null): Sums {
    const sums = sumsBy(lots, lots.holders, this.holders.length, chosen);
    for (const amounts of Object.values(sums)) sumUp(this.holderTree.parents, amounts);
    return sums;
  }

  /** The holder, and all that it retains, wherever it is in either run. */
  holdersUnder(holder: number): Mask {
    const marked = new Uint8Array(this.holders.length);
    for (const one of [holder, this.moves.from.get(holder), this.moves.to.get(holder)])
      marked[one ?? holder] = 1;
    return spreadDown(this.holderTree.parents, marked);
  }
}

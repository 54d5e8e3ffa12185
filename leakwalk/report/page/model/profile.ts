// All that the page has been given, ready to be asked. It never changes.
import type { Data, Frame, Holder } from "./data";
import { type Measure, Run } from "./run";
import { type Mask, spreadDown, Stacks, Tree } from "./stacks";

export class Profile {
  readonly frames: Frame[];
  readonly holders: Holder[];
  readonly stacks: Stacks;
  readonly holderTree: Tree;
  readonly run: Run;
  readonly earlier?: Run; // In a comparison.
  readonly measures: Measure[]; // Of the later run, and only those that both have.
  private readonly lowerCaseLabels: string[];

  constructor(readonly data: Data) {
    this.frames = data.frames;
    this.holders = data.holders;
    this.stacks = new Stacks(data);
    this.holderTree = new Tree(Int32Array.from(data.holders, (holder) => holder.parent));
    [this.run, this.earlier] = data.runs.map((run) => new Run(run, this.stacks.count)).reverse();
    this.measures = [...this.run.measures.values()].filter(
      ({ name }) => !this.earlier || this.earlier.measures.has(name),
    );
    this.lowerCaseLabels = data.frames.map(({ label }) => label.toLowerCase());
  }

  /** Empty for an empty search. */
  framesMatching(search: string): Mask {
    const wanted = search.trim().toLowerCase();
    return Uint8Array.from(this.lowerCaseLabels, (label) => +(!!wanted && label.includes(wanted)));
  }

  /** The holder, and all that it retains. */
  holdersUnder(holder: number): Mask {
    const marked = new Uint8Array(this.holders.length);
    marked[holder] = 1;
    return spreadDown(this.holderTree.parents, marked);
  }
}

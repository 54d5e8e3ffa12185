// The data as leakwalk-report writes it: see report/html/. Things are named by their index.

/** Numbers, each written as the step from the one before. */
export type Column = number[];

export interface Frame {
  label: string; // Whole, as listings have it.
  name: string; // The function, without its parameters and template arguments.
  place: string | null;
  isLibrary: boolean;
  source?: { file: string; first: number; line: number; lines: string[] };
}

export interface Holder {
  parent: number;
  kind: "top" | "root" | "group" | "lost" | "blocks";
  label: string | null; // The name of a root or a group, or the blocks' type.
  field: string | null; // Of the parent.
  site: number;
}

export interface Link {
  amount: string;
  type: string | null;
  site: number;
  otherSites: number;
  onward: string | null; // The field or offset that points to the next link.
  between: string | null; // The field by which its blocks point to each other.
  storedIn: string | null; // The line that stored the pointers to it.
  isAside: boolean;
  isHeldInside: boolean;
}

export interface Chain {
  verdict: string; // Such as "held by".
  isLost: boolean;
  bytes: number;
  root: string | null;
  rootType: string | null;
  links: Link[]; // The last is the blocks that are held.
  clues: string[];
  text: string[];
}

export interface Cycle {
  bytes: number;
  blocks: number;
  count: number;
  more: number; // Blocks after those of its links.
  site: number; // One whose blocks hang on it.
  links: Link[];
  text: string[];
}

export interface WalkData {
  moment: string;
  heapBytes: number;
  time: number; // 0 if it is not known.
  hasGraph: boolean;
  chains: Chain[];
  cycles: Cycle[];
  clues: { site: number; clues: string[] }[];
  /** A lot is the blocks with one stack, holder, chain and kind. Its chain is -1 if not drawn. */
  lots: Record<"stacks" | "holders" | "chains" | "kinds" | "bytes" | "blocks", Column>;
}

export interface MeasureData {
  name: string;
  meaning: string;
  item: string; // What `blocks` counts, such as "block" or "thread".
  hasBytes: boolean; // Or else `bytes` counts the same.
  stacks: Column;
  bytes: Column;
  blocks: Column;
}

/** A snapshot, with the stacks that have changed since the one before, and by how much. */
export interface MomentData {
  number: number;
  time: number;
  isPeak: boolean;
  stacks: Column;
  bytes: Column;
}

/** Groups of blocks that were used alike. Kinds and fates are numbered as in core/model/use.h. */
export type UseData = Record<
  "stacks" | "bytes" | "blocks" | "smallest" | "largest" | "lifetimeDigits" | "kinds" | "fates",
  Column
>;

export interface Finding {
  measure: string | null;
  line: string | null;
  sentence: string;
  details: string[];
}

export interface RunData {
  file: string;
  command: string;
  target: string;
  limits: string[]; // What the way of recording keeps it from saying.
  timeUnit: "i" | "ms" | "B";
  measures: MeasureData[];
  moments: MomentData[];
  /** Each has "time", "resident", and the amount of each resource by the name of its measure. */
  readings: Record<string, number>[];
  marks: { name: string; time: number }[];
  wrappers: string[];
  findings: Finding[];
  remarks: string[];
  use?: UseData;
  walk?: WalkData;
  whyNoWalk?: string | null;
}

export interface Data {
  measure: string; // To open on.
  kinds: string[];
  frames: Frame[];
  nodes: { parents: Column; frames: Column };
  stacks: { blamed: Column; whole: Column };
  holders: Holder[];
  runs: RunData[]; // One, or the old and the new.
}

/** It is JSON, in gzip, in base64. */
export function unpack(text: string): Promise<Data> {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

function addUp<Numbers extends Int32Array | Float64Array>(steps: Column, numbers: Numbers) {
  for (let i = 0, number = 0; i < steps.length; i++) numbers[i] = number += steps[i];
  return numbers;
}

export const indexesOf = (column: Column) => addUp(column, new Int32Array(column.length));
export const amountsOf = (column: Column) => addUp(column, new Float64Array(column.length));

// The data as leakwalk-report writes it: see report/html/. Things are named by their index.

/** Numbers, each written as the step from the one before. */
export type Column = number[];

export interface Frame {
  label: string; // Whole, as listings have it.
  name: string; // The function, without its parameters and template arguments.
  place: string | null;
  isLibrary: boolean;
  language?: string; // Of a script or of generated code, such as "Python".
  isOld?: boolean; // It is a line of the old run's build, which the new run does not have.
  source?: { file: string; first: number; line: number; lines: string[] };
}

/** What happened at a place. The first two are not a clue's own. */
export type Role =
  | "allocated"
  | "stored"
  | "holder"
  | "got"
  | "given"
  | "taken"
  | "pooled"
  | "lost"
  | "owed"
  | "freed"
  | "released"
  | "neighbour";

/** Those of the place that a clue blames. */
export const BLAMED_ROLES: Role[] = ["lost", "owed", "taken"];

export interface Step {
  role: Role;
  frame: number;
}

/** What tracking says of some blocks. */
export interface Clue {
  text: string; // With no count and no grade.
  grade: "sure" | "likely" | null;
  item: string | null; // What its count counts.
  evidence: string[];
  steps: Step[];
}

export interface ClueCount {
  clue: number;
  count: number;
}

export interface Amount {
  bytes: number;
  blocks: number;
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

export interface Chain extends Amount {
  verdict: string; // Such as "held by".
  isLost: boolean;
  root: string | null;
  rootType: string | null;
  links: Link[]; // The last that is not aside is the blocks that are held.
  clues: ClueCount[]; // On all its blocks, and on their holders.
}

export interface Cycle extends Amount {
  count: number;
  more: number; // Blocks after those of its links.
  links: Link[];
}

export interface WalkData {
  moment: string;
  heapBytes: number;
  time: number; // 0 if it is not known.
  hasGraph: boolean;
  chains: Chain[];
  cycles: Cycle[];
  lots: Record<LotKey | keyof Amount, Column>;
  clues: Record<"lots" | "clues" | "counts", Column>; // A lot's best comes first.
}

/** A lot is the blocks that agree in all of these. Chains and cycles count from 1, with 0 for none
 * that is drawn. A root is the holder that their chain starts at, or 0. A store is the frame that stored the pointer to them, or 0. A use is a kind of
 * core/model/use.h. */
export type LotKey =
  "stacks" | "holders" | "roots" | "chains" | "cycles" | "kinds" | "types" | "stores" | "uses";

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
  kind: "lost" | "growing" | "piled-up" | "pinned" | "unexplained" | "held";
  measure: string | null;
  amount: number; // In the measure's unit.
  sentence: string;
  details: string[];
  holders: string[];
  storedIn: string | null;
  clues: ClueCount[];
  /** Frames, or 0: the line that lists blame, the first of the user's own, and the one to fix. */
  site: number;
  allocation: number;
  place: number;
}

export interface RunData {
  file: string;
  command: string;
  target: string;
  limits: string[]; // What the way of recording keeps it from saying.
  timeUnit: "i" | "ms" | "B";
  measures: MeasureData[];
  moments: MomentData[];
  /** Each has "time", the amount of each resource by the name of its measure, and either "resident"
   * or the number of its "snapshot". */
  readings: Record<string, number>[];
  marks: { name: string; time: number; snapshot?: number }[];
  wrappers: string[];
  findings: Finding[];
  remarks: string[];
  /** The resident bytes are by the parts of core/model/inspection.h. */
  inspection?: { isOfCore: boolean; allocators: string; resident: number[] };
  use?: UseData;
  walk?: WalkData;
  whyNoWalk?: string | null;
}

export interface Data {
  measure?: string; // To open on.
  hasSource: boolean;
  kinds: string[];
  types: string[]; // The first is empty, for none that is known.
  clues: Clue[];
  frames: Frame[];
  nodes: { parents: Column; frames: Column };
  stacks: { blamed: Column; folded: Column; whole: Column };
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

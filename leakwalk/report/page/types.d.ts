// What page_data.c writes. Labels and nodes are referred to by their index.
interface Profile {
  command: string;
  target: string;
  timeUnit: "i" | "ms" | "B";
  wrappers: string[];
  labels: string[];
  // The call tree. Node 0 is its root, and a parent comes before its children.
  nodeParents: number[];
  nodeLabels: number[];
  measures: Measure[];
  times: number[];
  heap: number[];
  series: { label: string; bytes: number[] }[];
  walkedAt?: string;
  chains: Chain[];
}

// The three arrays have an entry for each stack.
interface Measure {
  name: string;
  meaning: string;
  nodes: number[];
  bytes: number[];
  blocks: number[];
}

interface Chain {
  kind: string;
  verdict: string;
  bytes: number;
  root?: string;
  links: Link[]; // The last is the blocks that are held.
}

interface Link {
  amount: string;
  origin: string;
  isAside: boolean;
  isHeldInside: boolean;
  offset?: number;
}

// The libraries come before our scripts in the page.
declare const flamegraph: typeof import("d3-flame-graph").flamegraph;
declare const d3: typeof import("d3-selection");

// The rows of the tree of holders that are in sight.
import type { Amount } from "./data";
import type { Holding } from "./holding";
import type { Profile } from "./profile";

const CHILDREN_AT_ONCE = 12;
const MOST_OPENED_UNASKED = 6;

export interface HolderRow extends Amount {
  holder: number;
  level: number;
  /** A "rest" row sums the children of its holder that have no rows. */
  kind: "leaf" | "closed" | "open" | "rest";
  members: number[]; // The holders whose amounts it shows.
  retains: number; // Selected or not.
  /** From the earlier run. Blocks that are now under another parent have theirs there. */
  change?: number;
  from?: number; // The holder that it is matched with, in the earlier run
  to?: number; // or in the later one.
}

/** What the reader has opened or closed, by holder: how many of its children are in sight. */
export type Opened = ReadonlyMap<number, number>;

export const moreOf = (opened: Opened, holder: number) =>
  (opened.get(holder) || CHILDREN_AT_ONCE) + 4 * CHILDREN_AT_ONCE;

export function holderRows(profile: Profile, holding: Holding, chosen: number, opened: Opened) {
  const { selected, whole, before } = holding;
  const { holderTree: tree, moves } = profile;
  const from = (holder: number) => before && moves.from.get(holder);
  const to = (holder: number) => before && moves.to.get(holder);
  const change = (holder: number) =>
    to(holder) ? 0 : selected.bytes[holder] - (before?.bytes[from(holder) ?? holder] ?? 0);

  /** With what it had under its old parent, and has no more. */
  function childrenOf(holder: number) {
    const old = from(holder);
    const gone = old ? tree.children(old).filter((child) => !to(child)) : [];
    return [...(to(holder) ? [] : tree.children(holder)), ...gone].filter(
      (child) => selected.blocks[child] || before?.blocks[from(child) ?? child],
    );
  }
  function amountsOf(members: number[]) {
    const sum = (of: (holder: number) => number) => members.reduce((sum, one) => sum + of(one), 0);
    return {
      members,
      bytes: sum((holder) => selected.bytes[holder]),
      blocks: sum((holder) => selected.blocks[holder]),
      retains: sum((holder) => whole.bytes[holder]),
      change: before && sum(change),
    };
  }
  const toChosen = tree.lineage(chosen).map((holder, up) => (up && to(holder)) || holder);
  const rows: HolderRow[] = [];

  /** The largest path is open from the start, and so is the path to the chosen holder. */
  function addChildren(parent: number, level: number, isLargest: boolean) {
    const children = childrenOf(parent).sort(
      (one, other) => Math.abs(change(other)) - Math.abs(change(one)),
    );
    const most = Math.max(opened.get(parent) ?? 0, CHILDREN_AT_ONCE);
    const rest: number[] = [];
    children.forEach((holder, index) => {
      if (index >= most && !toChosen.includes(holder)) return rest.push(holder);
      const leads = isLargest && !index && level <= MOST_OPENED_UNASKED;
      const isOpen = opened.get(holder) ?? (leads || toChosen.indexOf(holder) > 0);
      const kind = !childrenOf(holder).length ? "leaf" : isOpen ? "open" : "closed";
      rows.push({
        holder,
        level,
        kind,
        ...amountsOf([holder]),
        from: from(holder),
        to: to(holder),
      });
      if (kind === "open") addChildren(holder, level + 1, leads);
    });
    if (rest.length) rows.push({ holder: parent, level, kind: "rest", ...amountsOf(rest) });
  }
  addChildren(0, 1, true);
  return rows;
}

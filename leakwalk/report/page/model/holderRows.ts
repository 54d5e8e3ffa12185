// The rows of the tree of holders that are in sight.
import type { Holding } from "./holding";
import type { Profile } from "./profile";

const CHILDREN_AT_ONCE = 12;
const MOST_OPENED_UNASKED = 6;

export interface HolderRow {
  holder: number;
  level: number;
  /** A "rest" row sums the children of its holder that have no rows. */
  kind: "leaf" | "closed" | "open" | "rest";
  members: number[]; // The holders whose amounts it shows.
}

/** What the reader has opened or closed, by holder: how many of its children are in sight. */
export type Opened = ReadonlyMap<number, number>;

export const moreOf = (opened: Opened, holder: number) =>
  (opened.get(holder) || CHILDREN_AT_ONCE) + 4 * CHILDREN_AT_ONCE;

export function holderRows(profile: Profile, holding: Holding, chosen: number, opened: Opened) {
  const { selected, before } = holding;
  const tree = profile.holderTree;
  const size = (holder: number) => Math.abs(selected.bytes[holder] - (before?.bytes[holder] ?? 0));
  const childrenOf = (holder: number) =>
    tree.children(holder).filter((child) => selected.blocks[child] || before?.blocks[child]);
  const toChosen = tree.lineage(chosen);
  const rows: HolderRow[] = [];

  /** The largest path is open from the start, and so is the path to the chosen holder. */
  function addChildren(parent: number, level: number, isLargest: boolean) {
    const children = childrenOf(parent).sort((one, other) => size(other) - size(one));
    const most = Math.max(opened.get(parent) ?? 0, CHILDREN_AT_ONCE);
    const rest: number[] = [];
    children.forEach((holder, index) => {
      if (index >= most && !toChosen.includes(holder)) return rest.push(holder);
      const leads = isLargest && !index && level <= MOST_OPENED_UNASKED;
      const isOpen = opened.get(holder) ?? (leads || toChosen.indexOf(holder) > 0);
      const kind = !childrenOf(holder).length ? "leaf" : isOpen ? "open" : "closed";
      rows.push({ holder, level, kind, members: [holder] });
      if (kind === "open") addChildren(holder, level + 1, leads);
    });
    if (rest.length) rows.push({ holder: parent, level, kind: "rest", members: rest });
  }
  addChildren(0, 1, true);
  return rows;
}

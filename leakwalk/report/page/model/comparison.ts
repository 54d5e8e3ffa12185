// What two runs have in common: which measure shows their difference, and which holders are one.
import type { Profile } from "./profile";
import type { Run } from "./run";

const OF_BYTES = ["leaked", "live", "peak", "mapped", "mapped-files"]; // The most telling first.
const OF_COUNTS = ["descriptors", "unjoined"];
const CLEARLY_MORE = 1.25;
const SLIGHT_PART = 0.1; // Of the peak.

/** What grew or what shrank, whichever is more, so that a fixed leak does not hide a new one. */
function changeIn({ run, stacks, frames }: Profile, earlier: Run, name: string): number {
  const [after, before] = [run, earlier].map(({ measures }) => measures.get(name)?.usage.bytes);
  if (!after || !before) return 0;
  const bySite = new Float64Array(frames.length);
  stacks.blamed.sites.forEach((site, stack) => (bySite[site] += after[stack] - before[stack]));
  const side = (sign: number) => bySite.reduce((sum, bytes) => sum + Math.max(sign * bytes, 0), 0);
  return Math.max(side(1), side(-1));
}

export function measureThatChanged(profile: Profile, earlier: Run): string {
  let best = { name: "live", change: 0 };
  for (const name of OF_BYTES) {
    const change = changeIn(profile, earlier, name);
    if (change > CLEARLY_MORE * best.change) best = { name, change };
  }
  const isSlight = best.change <= SLIGHT_PART * (earlier.measures.get("peak")?.total ?? 0);
  return (isSlight && OF_COUNTS.find((name) => changeIn(profile, earlier, name))) || best.name;
}

/** Blocks that have another parent in each run: by the new holder the old one, and the reverse. */
export interface Moves {
  from: Map<number, number>;
  to: Map<number, number>;
}

/** Holders are alike by their type and field, or else by their type and line. */
function likenessesOf({ holders, isInspected }: Profile, holder: number): string[] {
  const { label, field, site } = holders[holder];
  // An inspection's groups are named after their roots, and so differ when those do.
  const byLine = `${label}\n${isInspected && label ? "" : site}`;
  return label && field ? [`${label}\n.${field}`, byLine] : [byLine];
}

export function matchHolders(profile: Profile): Moves {
  const { holders, run, earlier } = profile;
  const moves: Moves = { from: new Map(), to: new Map() };
  if (!run.walk || !earlier?.walk) return moves;
  const [after, before] = [run.walk, earlier.walk].map((walk) => profile.retained(walk, null));
  const onlyIn = (one: typeof after, other: typeof after) =>
    [...holders.keys()]
      .filter((at) => holders[at].kind === "blocks" && one.blocks[at] && !other.blocks[at])
      .sort((first, second) => one.bytes[second] - one.bytes[first]);

  const unmatched = new Map<string, Set<number>>();
  for (const old of onlyIn(before, after))
    for (const likeness of likenessesOf(profile, old))
      unmatched.set(likeness, (unmatched.get(likeness) ?? new Set()).add(old));

  for (const holder of onlyIn(after, before)) {
    const { parent, field, site } = holders[holder];
    const like = likenessesOf(profile, holder)
      .flatMap((likeness) => [...(unmatched.get(likeness) ?? [])])
      .filter((old) => !field || (holders[old].field ?? field) === field)
      .filter((old) => holders[old].parent !== parent || holders[old].site === site);
    const old = like.find((old) => holders[old].parent === moves.from.get(parent)) ?? like[0];
    if (!old) continue;
    moves.from.set(holder, old);
    moves.to.set(old, holder);
    for (const likeness of likenessesOf(profile, old)) unmatched.get(likeness)?.delete(old);
  }
  return moves;
}

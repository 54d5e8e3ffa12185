// What a search finds: stacks by their frames, and blocks by what the walk knows of them.
import { BLAMED_ROLES } from "./data";
import type { Profile } from "./profile";
import type { Run } from "./run";
import { either, lookUp, type Mask, maskOf, spreadDown } from "./stacks";
import { stacksOfLots, type Walk } from "./walk";

export interface Found {
  frames: Mask;
  stacks: Mask; // Those that have such a frame, or any such block.
  /** Each walk's lots, if blocks are found whose stacks do not have the text. */
  lots?: Map<Walk, Mask>;
}

/** By type, by holder or root, and by the place that stored or lost them. */
function lotsNamed(
  profile: Profile,
  walk: Walk,
  frames: Mask,
  has: (text?: string | null) => boolean,
) {
  const { holders, holderTree } = profile;
  const { types, clues } = profile.data;
  const isNamed = maskOf(holders.length, (at) => {
    const { kind, label, field } = holders[at];
    return has(kind === "root" ? label : field);
  });
  const lots = [
    lookUp(walk.lots.roots, isNamed),
    lookUp(walk.lots.holders, spreadDown(holderTree.parents, isNamed)),
    lookUp(
      walk.lots.types,
      maskOf(types.length, (type) => has(types[type])),
    ),
    lookUp(walk.lots.stores, frames),
  ].reduce(either);
  const isBlamed = clues.map(({ steps }) =>
    steps.some(({ role, frame }) => frames[frame] && BLAMED_ROLES.includes(role)),
  );
  walk.clues.lots.forEach((lot, row) => (lots[lot] |= +isBlamed[walk.clues.clues[row]]));
  return lots;
}

/** Blocks are sought in the walks of the runs that are given. */
export function search(profile: Profile, text: string, runs: Run[]): Found {
  const wanted = text.trim().toLowerCase();
  const has = (text?: string | null) => !!text?.toLowerCase().includes(wanted);
  const frames = maskOf(profile.frames.length, (at) => at && has(profile.frames[at].label));
  const byFrame = profile.stacks.through(frames);
  const lots = new Map<Walk, Mask>();
  let stacks = byFrame;
  let isOfBlocks = false;

  for (const { walk } of runs) {
    if (!walk) continue;
    const ofStacks = lookUp(walk.lots.stacks, byFrame);
    const named = lotsNamed(profile, walk, frames, has);
    for (let lot = 0; lot < named.length && !isOfBlocks; lot++)
      isOfBlocks = named[lot] > ofStacks[lot];
    lots.set(walk, either(ofStacks, named));
    stacks = either(stacks, stacksOfLots(walk, named, stacks.length));
  }
  return { frames, stacks, lots: isOfBlocks ? lots : undefined };
}

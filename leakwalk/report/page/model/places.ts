// Finds the places that a sentence names, such as "parse (conn.c:8)".
import type { Profile } from "./profile";
import type { Run } from "./run";

const ENDING = /:\d+\)/g;
const indexes = new WeakMap<Profile, Map<string, number[]>>();

/** The frames that have a line, by the end of their label, with the longest labels first. */
function indexOf(profile: Profile) {
  let index = indexes.get(profile);
  if (index) return index;
  indexes.set(profile, (index = new Map()));
  for (const [frame, { label }] of profile.frames.entries()) {
    const ending = label.slice(label.lastIndexOf(":"));
    if (index.get(ending)?.push(frame) === undefined) index.set(ending, [frame]);
  }
  return index;
}

/** The text in pieces, with a frame for each place. `run` is the one that says it. */
export function placesIn(profile: Profile, text: string, run: Run): (string | number)[] {
  const { frames } = profile;
  const isForeign = (frame: number) => +(!!frames[frame].isOld !== (run === profile.earlier));
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(ENDING)) {
    const before = text.slice(done, match.index + match[0].length);
    const [frame] = (indexOf(profile).get(match[0]) ?? [])
      .filter((frame) => before.endsWith(frames[frame].label))
      .sort(
        (one, other) =>
          frames[other].label.length - frames[one].label.length ||
          isForeign(one) - isForeign(other),
      );
    if (!frame) continue;
    parts.push(before.slice(0, -frames[frame].label.length), frame);
    done += before.length;
  }
  return [...parts, text.slice(done)].filter(Boolean);
}

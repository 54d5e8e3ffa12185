// What the reader has chosen, and how that is kept in the URL.
import type { Profile } from "./profile";

export interface Selection {
  measure: string;
  /** No moment; one, for what was live then; or two, for what changed. It overrides the measure. */
  time: number[];
  /** In a comparison: "change", "old" or "new". */
  side: string;
  search: string;
  /** The chosen frame, as the frames that lead to it from the flame graph's top. */
  path: number[];
  isPathTurned: boolean;
  site: number; // 0 for none, as for the next.
  holder: number;

  isTurned: boolean; // The flame graph starts at the sites.
  showsWrappers: boolean;
  showsWholeNames: boolean;
  lines: string[]; // What the timeline draws beside the sites.
  sort: string; // A column of the table, after a minus sign if the largest come first.
}

export function firstSelection(profile: Profile): Selection {
  return {
    measure: profile.data.measure,
    time: [],
    side: profile.earlier ? "change" : "new",
    search: "",
    path: [],
    isPathTurned: false,
    site: 0,
    holder: 0,
    isTurned: false,
    showsWrappers: false,
    showsWholeNames: false,
    lines: [],
    sort: "-bytes",
  };
}

const KEYS: Record<keyof Selection, string> = {
  measure: "measure",
  time: "time",
  side: "side",
  search: "search",
  path: "frame",
  isPathTurned: "frame-turned",
  site: "site",
  holder: "holder",
  isTurned: "turned",
  showsWrappers: "wrappers",
  showsWholeNames: "whole-names",
  lines: "lines",
  sort: "sort",
};
const PARTS = Object.keys(KEYS) as (keyof Selection)[];

const spell = (value: Selection[keyof Selection]) =>
  Array.isArray(value) ? value.join("_") : String(value);

/** Only what differs from the first view. */
export function toHash(profile: Profile, selection: Selection): string {
  const first = firstSelection(profile);
  const changed = PARTS.filter((part) => spell(selection[part]) !== spell(first[part]));
  return `#${new URLSearchParams(changed.map((part) => [KEYS[part], spell(selection[part])]))}`;
}

export const runOf = (profile: Profile, side: string) =>
  (side === "old" && profile.earlier) || profile.run;

/** A part that this profile does not have, as in the URL of another page, is left out. */
export function fromHash(profile: Profile, hash: string): Selection {
  const first = firstSelection(profile);
  const given = new URLSearchParams(hash.slice(1));
  const text = (part: keyof Selection) => given.get(KEYS[part]) ?? "";
  const among = (part: "measure" | "side", choices: string[]) =>
    choices.includes(text(part)) ? text(part) : first[part];
  const indexes = (part: keyof Selection, { length }: unknown[]) => {
    const numbers = /^\d+(_\d+)*$/.test(text(part)) ? text(part).split("_").map(Number) : [];
    return numbers.every((number) => number < length) ? numbers : [];
  };
  const side = among("side", profile.earlier ? ["old", "new"] : []);
  const time = side === "change" ? [] : indexes("time", runOf(profile, side).moments);
  return {
    measure: among(
      "measure",
      profile.measures.map(({ name }) => name),
    ),
    time: time.slice(0, 2).sort((one, other) => one - other),
    side,
    search: text("search"),
    path: indexes("path", profile.frames),
    isPathTurned: text("isPathTurned") === "true",
    site: indexes("site", profile.frames)[0] ?? 0,
    holder: indexes("holder", profile.holders)[0] ?? 0,
    isTurned: text("isTurned") === "true",
    showsWrappers: text("showsWrappers") === "true",
    showsWholeNames: text("showsWholeNames") === "true",
    lines: text("lines").split("_").filter(Boolean),
    sort: text("sort") || first.sort,
  };
}

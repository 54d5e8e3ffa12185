// What the reader has chosen, and how that is kept in the URL.
import type { Profile } from "./profile";
import { isOfHeap, type Measure, type Run } from "./run";

export interface Selection {
  measure: string;
  /** No moment; one, for what was live then; or two, for what changed. */
  time: number[];
  /** In a comparison: "change", "old" or "new". A time in "change" is the new run's. */
  side: string;
  search: string;
  /** The chosen frame, as the frames that lead to it from the outermost caller, and from the site. */
  path: number[];
  turnedPath: number[];
  site: number; // 0 for none, as for the next three.
  holder: number;
  type: number;

  place: number; // The frame whose source is open.
  isTurned: boolean; // The flame graph starts at the sites.
  showsWrappers: boolean;
  showsWholeNames: boolean;
  lines: string[]; // What the timeline draws beside the sites.
  sort: string; // A column of the table, after a minus sign if the largest come first.
}

/** The parts that narrow a measure, each as it is when it does not. */
export const NOTHING_CHOSEN = {
  path: [],
  turnedPath: [],
  site: 0,
  search: "",
  type: 0,
  holder: 0,
  time: [],
} satisfies Partial<Selection>;

export type Choice = keyof typeof NOTHING_CHOSEN;

export function firstSelection(profile: Profile): Selection {
  return {
    ...NOTHING_CHOSEN,
    measure: profile.firstMeasure,
    side: profile.earlier ? "change" : "new",
    place: 0,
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
  turnedPath: "turned-frame",
  site: "site",
  holder: "holder",
  type: "type",
  place: "place",
  isTurned: "turned",
  showsWrappers: "wrappers",
  showsWholeNames: "whole-names",
  lines: "lines",
  sort: "sort",
};
const PARTS = Object.keys(KEYS) as (keyof Selection)[];

const spell = (value: Selection[keyof Selection]) =>
  Array.isArray(value) ? value.join("_") : String(value);

export const choicesIn = (selection: Selection) =>
  (Object.keys(NOTHING_CHOSEN) as Choice[]).filter(
    (part) => spell(selection[part]).trim() !== spell(NOTHING_CHOSEN[part]),
  );

export const cleared = (parts: Choice[]): Partial<Selection> =>
  Object.fromEntries(parts.map((part) => [part, NOTHING_CHOSEN[part]]));

/** Only what differs from the first view. */
export function toHash(profile: Profile, selection: Selection): string {
  const first = firstSelection(profile);
  const changed = PARTS.filter((part) => spell(selection[part]) !== spell(first[part]));
  return `#${new URLSearchParams(changed.map((part) => [KEYS[part], spell(selection[part])]))}`;
}

export const runOf = (profile: Profile, side: string) =>
  (side === "old" && profile.earlier) || profile.run;

/** A selection's measure is one that each run has. */
export const measureOf = (run: Run, name: string) => run.measures.get(name) as Measure;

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
  const measure = among(
    "measure",
    profile.measures.map(({ name }) => name),
  );
  const run = runOf(profile, side);
  const unit = measureOf(run, measure);
  return {
    measure,
    time: indexes("time", profile.isInspected ? [] : run.pointsOf(unit))
      .slice(0, 2)
      .sort((one, other) => one - other),
    side,
    search: text("search"),
    path: indexes("path", profile.frames),
    turnedPath: indexes("turnedPath", profile.frames),
    site: indexes("site", profile.frames)[0] ?? 0,
    holder: indexes("holder", isOfHeap(unit) ? profile.holders : [])[0] ?? 0,
    type: indexes("type", isOfHeap(unit) ? profile.data.types : [])[0] ?? 0,
    place: indexes("place", profile.frames)[0] ?? 0,
    isTurned: text("isTurned") === "true",
    showsWrappers: text("showsWrappers") === "true",
    showsWholeNames: text("showsWholeNames") === "true",
    lines: text("lines").split("_").filter(Boolean),
    sort: text("sort") || first.sort,
  };
}

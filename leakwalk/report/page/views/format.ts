// Numbers and amounts in words.
import type { Amount, Frame } from "../model/data";
import type { Profile } from "../model/profile";
import { isOfHeap, type Run, type Unit } from "../model/run";
import type { Scope } from "../model/scope";

export const exact = new Intl.NumberFormat("en").format;
export const compact = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;

export const signed = (amount: number, format: (amount: number) => string = exact) =>
  (amount > 0 ? "+" : amount < 0 ? "−" : "") + format(Math.abs(amount));

export const counted = (count: number, item: string) =>
  `${exact(count)} ${item}${count === 1 ? "" : "s"}`;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const listed = (words: string[]) => new Intl.ListFormat("en-GB").format(words);

/** In thousands, as the findings are. */
export function roundBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB", "PB", "EB"];
  const tenths = (power: number) => Math.round((10 * bytes) / 1000 ** power);
  const power = units.findIndex((_, power) => tenths(power) < 10000);
  return `${tenths(power) / 10} ${units[power]}`;
}

export const roundIn = (unit: Unit) => (amount: number) =>
  unit.hasBytes ? roundBytes(amount) : exact(amount);

export const inWords = ({ bytes, blocks }: Amount) =>
  `${exact(bytes)} B in ${counted(blocks, "block")}`;

/** "1,024 B in 2 blocks" or "3 threads", with signs for a change. */
export function amountIn(unit: Unit, isChange: boolean, bytes: number, blocks?: number): string {
  const spell = (amount: number, format: (amount: number) => string) =>
    isChange ? signed(amount, format) : format(amount);
  const items = (count: number) => spell(count, (count) => counted(count, unit.item));
  if (!unit.hasBytes) return items(bytes);
  return `${spell(bytes, exact)} B${blocks === undefined ? "" : ` in ${items(blocks)}`}`;
}

export const amountText = ({ measure, amounts }: Scope, bytes: number, blocks?: number) =>
  amountIn(measure, !!amounts.before, bytes, blocks);

export function percent(part: number, whole: number): string {
  const share = whole ? (100 * part) / whole : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

export const timeUnit = ({ data }: Run) =>
  ({ i: "instructions", ms: "ms", B: "bytes moved" })[data.timeUnit];

export function timeText({ run, measure }: Scope, time: number[]): string {
  const points = run.pointsOf(measure);
  const [from, to] = time.map((point) => points[point]);
  const numbers = to ? `snapshots ${from.number} to ${to.number}` : `snapshot ${from.number}`;
  const when = to
    ? `from ${compact(from.time)} to ${compact(to.time)}`
    : `at ${compact(from.time)}`;
  return `${when} ${timeUnit(run)}${isOfHeap(measure) ? ` (${numbers})` : ""}`;
}

/** What the amounts are, as a phrase to follow one. */
export function meaningOf({ earlier, measure, moments }: Scope): string {
  if (moments.length) return moments.length === 2 ? "changed in that time" : "live then";
  const when = isOfHeap(measure) ? "" : " at the end";
  return `${measure.meaning}${when}${earlier ? ", from old to new" : ""}`;
}

export const shortLabel = ({ name, place }: Frame) => (place ? `${name} (${place})` : name);

export function holderText({ holders, frames, isInspected }: Profile, holder: number): string {
  const { kind, label, site } = holders[holder];
  if (kind !== "blocks") return kind === "root" ? (label ?? "") : capital(label ?? "");
  return isInspected
    ? (label ?? frames[site].label)
    : `${label ?? "blocks"} from ${frames[site].label}`;
}

/** An inspection has groups of blocks where a recording has sites. */
export const siteWord = ({ isInspected }: Profile) => (isInspected ? "group" : "site");

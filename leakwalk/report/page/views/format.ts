// Numbers and amounts in words.
import type { Profile } from "../model/profile";
import type { Run, Unit } from "../model/run";
import type { Scope } from "../model/scope";
import type { Selection } from "../model/selection";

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

export function roundBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export const roundIn = (unit: Unit) => (amount: number) =>
  unit.hasBytes ? roundBytes(amount) : exact(amount);

/** "1,024 B in 2 blocks" or "3 threads", with signs if the scope is a change. */
export function amountText({ unit, amounts }: Scope, bytes: number, blocks?: number): string {
  const spell = (amount: number, format: (amount: number) => string) =>
    amounts.before ? signed(amount, format) : format(amount);
  const items = (count: number) => spell(count, (count) => counted(count, unit.item));
  if (!unit.hasBytes) return items(bytes);
  return `${spell(bytes, exact)} B${blocks === undefined ? "" : ` in ${items(blocks)}`}`;
}

export function percent(part: number, whole: number): string {
  const share = whole ? (100 * part) / whole : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

export const timeUnit = ({ data }: Run) =>
  ({ i: "instructions", ms: "ms", B: "bytes moved" })[data.timeUnit];

export function timeText(run: Run, moments: number[]): string {
  const [from, to] = moments.map((moment) => run.moments[moment]);
  return to
    ? `from ${compact(from.time)} to ${compact(to.time)} ${timeUnit(run)} (snapshots ${from.number} to ${to.number})`
    : `at ${compact(from.time)} ${timeUnit(run)} (snapshot ${from.number})`;
}

/** What the amounts are, as a phrase to follow one. */
export function meaningOf({ run, earlier }: Scope, { measure, time }: Selection): string {
  if (time.length) return time.length === 2 ? "changed in that time" : "live then";
  return `${run.measures.get(measure)?.meaning}${earlier ? ", from old to new" : ""}`;
}

export function holderText(profile: Profile, holder: number): string {
  const { kind, label, site } = profile.holders[holder];
  if (kind === "blocks") return `${label ?? "blocks"} from ${profile.frames[site].label}`;
  return kind === "root" ? (label ?? "") : capital(label ?? "");
}

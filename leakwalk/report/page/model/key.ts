// The timeline's key: its amounts at a time or, with none, those of the measure itself.
import { amountAt, type Line, type Reading, readingAt } from "./lines";
import { isOfHeap, WALK } from "./run";
import type { Scope } from "./scope";
import type { Timeline } from "./timeline";

export interface Key {
  isChange: boolean;
  total: number;
  sites: { site: number; amount: number }[]; // Site 0 is all the others.
  /** The lines are totals, and are of the end if the measure has no moment of its own. */
  when: "time" | "peak" | "walk" | "end";
  lines: (Reading | undefined)[];
}

/** When the measure's own amounts were live, if they all were at once. */
export function timeOfMeasure({ run, measure }: Scope, { points }: Timeline): number | undefined {
  if (measure.name === WALK) return run.walk?.time || undefined;
  if (measure.name === "peak") return run.moments.find(({ isPeak }) => isPeak)?.time;
  return ["total", "temporary", "freed", "pinned"].includes(measure.name)
    ? undefined
    : points.at(-1)?.time;
}

function lineAt({ run, measure }: Scope, { points }: Timeline, line: Line, point: number) {
  const { time, number } = points[point];
  if (line.key === "heap") return { amount: line.amounts[point] };
  if (line.key === "old")
    return time > (line.end ?? 0) ? undefined : { amount: amountAt(line, time), isRough: true };
  const own =
    point === points.length - 1
      ? run.readings.at(-1)
      : isOfHeap(measure)
        ? run.readings.find(({ snapshot }) => snapshot === number)
        : run.readings[point];
  return readingAt(run, line.key, time, own);
}

/** One reading cannot stand for both ends of a span. */
function changeBetween(from?: Reading, to?: Reading): Reading | undefined {
  const isRough = from?.isRough || to?.isRough;
  if (!from || !to || (isRough && from.amount === to.amount)) return undefined;
  return { amount: to.amount - from.amount, isRough };
}

export function keyAtTime(scope: Scope, timeline: Timeline, time: number[]): Key {
  const [from, to] = time;
  const isChange = time.length === 2;
  const sites = timeline.layers.map(({ site, amounts }) => ({
    site,
    amount: isChange ? amounts[to] - amounts[from] : amounts[from],
  }));
  return {
    isChange,
    total: sites.reduce((sum, { amount }) => sum + amount, 0),
    sites: isOfHeap(scope.measure) ? sites : [],
    when: "time",
    lines: timeline.lines.map((line) => {
      const [first, second] = time.map((point) => lineAt(scope, timeline, line, point));
      return isChange ? changeBetween(first, second) : first;
    }),
  };
}

/** `bySite` is the table's, and `site` the chosen one. */
export function keyOfMeasure(
  scope: Scope,
  timeline: Timeline,
  bySite: Float64Array,
  site: number,
): Key {
  const { run, measure, totals, earlier } = scope;
  const apart = site ? [site] : timeline.coloured;
  const sites = apart.map((site) => ({ site, amount: bySite[site] }));
  const rest = sites.reduce((rest, { amount }) => rest - amount, totals.bytes);
  const hasOthers = isOfHeap(measure) && timeline.layers.some(({ site }) => !site);
  const peak = run.moments.findIndex(({ isPeak }) => isPeak);
  const when = measure.name === WALK ? WALK : measure.name === "peak" && peak >= 0 ? "peak" : "end";

  function reading(line: Line): Reading | undefined {
    if (line.key === "old") return { amount: totals.before ?? 0 };
    if (when !== WALK)
      return lineAt(scope, timeline, line, when === "peak" ? peak : timeline.points.length - 1);
    if (line.key === "heap") return { amount: measure.total };
    return run.walk?.time ? readingAt(run, line.key, run.walk.time) : undefined;
  }
  return {
    isChange: !!earlier,
    total: totals.bytes,
    sites: rest || hasOthers ? [...sites, { site: 0, amount: rest }] : sites,
    when,
    lines: timeline.lines.map((line) => (timeline.points.length ? reading(line) : undefined)),
  };
}

// What the timeline draws: live bytes at each moment by site, or the total of another resource.
import { type Landmark, landmarksOf, type Line, resourceLines } from "./lines";
import type { Remember } from "./memory";
import type { Profile } from "./profile";
import { HEAP, isOfHeap, type Run } from "./run";
import type { Scope } from "./scope";
import { measureOf } from "./selection";
import { allOf, type Mask } from "./stacks";

const COLOURS = 8;

export interface Layer {
  site: number; // 0 for all the others.
  amounts: number[]; // By point.
}

export interface Timeline {
  points: ReturnType<Run["pointsOf"]>;
  end: number;
  /** The sites that have colours of their own, in the order of those. */
  coloured: number[];
  layers: Layer[];
  /** The file does not have the selected blocks over time, so the layers have more than those. */
  isWider: boolean;
  lines: Line[];
  landmarks: Landmark[];
}

/** Sums stacks into `count` series. By stack, `numbers` has that of its series, from 1, or 0. */
function overTime(run: Run, numbers: Uint8Array, count: number) {
  const levels = new Float64Array(count + 1);
  const series = Array.from({ length: count }, (): number[] => []);
  for (const { stacks, bytes } of run.moments) {
    for (let i = 0; i < stacks.length; i++) levels[numbers[stacks[i]]] += bytes[i];
    series.forEach((one, index) => one.push(levels[index + 1]));
  }
  return series;
}

const largestOf = (amounts: Float64Array) =>
  [...amounts.keys()]
    .filter((site) => amounts[site])
    .sort((one, other) => Math.abs(amounts[other]) - Math.abs(amounts[one]))
    .slice(0, COLOURS);

/** The sites that were ever largest. */
function largestSites(profile: Profile, { run, ends: { sites } }: Scope, stacks: Mask) {
  const levels = new Float64Array(profile.frames.length);
  const highest = new Float64Array(levels.length);
  for (const { stacks: changed, bytes } of run.moments) {
    for (let i = 0; i < changed.length; i++)
      if (stacks[changed[i]]) levels[sites[changed[i]]] += bytes[i];
    for (let site = 0; site < levels.length; site++)
      highest[site] = Math.max(highest[site], levels[site]);
  }
  return largestOf(highest);
}

/** A measure of part of the heap narrows the timeline to the stacks that have some of it. */
const narrowed = (run: Run, { measure }: Scope, stacks: Mask) =>
  allOf(stacks, measureOf(run, measure.name).stacks ?? null);

function layersOf(profile: Profile, scope: Scope, apart: number[]): Layer[] {
  const layerOfSite = new Int32Array(profile.frames.length).fill(apart.length);
  apart.forEach((site, layer) => (layerOfSite[site] = layer));
  const { sites } = scope.ends;
  const numbers = narrowed(scope.run, scope, scope.stacks).slice();
  for (let stack = 0; stack < numbers.length; stack++)
    numbers[stack] *= layerOfSite[sites[stack]] + 1;
  return overTime(scope.run, numbers, apart.length + 1)
    .map((amounts, layer) => ({ site: apart[layer] ?? 0, amounts }))
    .filter(({ amounts }) => amounts.some(Boolean));
}

function linesOf(scope: Scope): Line[] {
  const { run, earlier, measure } = scope;
  const heapLine = (run: Run, amounts: number[]) => ({
    unit: HEAP,
    times: run.moments.map(({ time }) => time),
    amounts,
  });
  const isOwn = ({ key }: Line) => key === measure.name;
  const lines: Line[] = resourceLines(run).filter((line) => !isOwn(line));
  if (isOfHeap(measure))
    lines.unshift({ key: "heap", name: "Whole heap", ...heapLine(run, run.heapOverTime) });
  if (earlier?.data.timeUnit !== run.data.timeUnit) return lines;
  const old = isOfHeap(measure)
    ? heapLine(earlier, overTime(earlier, narrowed(earlier, scope, scope.stacks), 1)[0])
    : resourceLines(earlier).find(isOwn);
  return old
    ? [{ ...old, key: "old", name: "The old run", end: old.times.at(-1), isFixed: true }, ...lines]
    : lines;
}

/** The time is the timeline's own choice, and so does not narrow it. `bySite` is the table's. */
export function timelineOf(
  profile: Profile,
  scope: Scope,
  site: number,
  bySite: Float64Array,
  remember: Remember,
): Timeline {
  const { run, earlier, measure, ends, stacks, butForSite } = scope;
  const drawn = isOfHeap(measure) ? measure.stacks : measure;
  const coloured = remember(
    "coloured",
    [run, ends, butForSite, drawn, isOfHeap(measure) || bySite],
    () =>
      isOfHeap(measure)
        ? largestSites(profile, scope, narrowed(run, scope, butForSite))
        : largestOf(bySite),
  );
  const layers = remember("layers", [coloured, stacks, site], () =>
    isOfHeap(measure)
      ? layersOf(profile, scope, site ? [site] : coloured)
      : [{ site: 0, amounts: run.readings.map((reading) => reading[measure.name]) }],
  );
  const lines = remember("lines", [run, earlier, earlier && stacks, drawn], () => linesOf(scope));
  const isWider = isOfHeap(measure)
    ? scope.picksBlocks || (!!measure.stacks && !scope.moments.length)
    : stacks.includes(0);

  return remember("timeline", [layers, lines, isWider], () => {
    const points = run.pointsOf(measure);
    const landmarks = landmarksOf(run, measure);
    const times = [...lines.map(({ times }) => times.at(-1)), points.at(-1)?.time];
    const last = Math.max(
      0,
      ...times.map((time) => time ?? 0),
      ...landmarks.map(({ time }) => time),
    );
    // The last step needs some width, to be seen and to be clicked.
    return { points, end: 1.025 * last || 1, coloured, layers, isWider, lines, landmarks };
  });
}

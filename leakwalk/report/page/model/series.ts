// What the timeline draws: live bytes at each moment, by site.
import type { Profile } from "./profile";
import { type Measure, type Run, WALK } from "./run";
import type { Scope } from "./scope";
import type { Selection } from "./selection";
import type { Mask } from "./stacks";

export const COLOURS = 8;

export interface Layer {
  site: number; // 0 for all the others.
  bytes: number[];
}

export interface Series {
  /** The sites that have colours of their own, in the order of those. */
  coloured: number[];
  layers: Layer[];
  total: number[];
  narrowing?: Measure;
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

export const totalOverTime = (run: Run, stacks: Mask) => overTime(run, stacks, 1)[0];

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
  return [...highest.keys()]
    .filter((site) => highest[site])
    .sort((one, other) => highest[other] - highest[one])
    .slice(0, COLOURS);
}

/** Any other measure of the heap narrows the timeline to the stacks it counts. */
const OF_WHOLE_HEAP = ["peak", "live", "total", "freed", WALK];

export function narrowingOf(run: Run, measure: string): Measure | undefined {
  const chosen = run.measures.get(measure);
  return chosen?.item === "block" && !OF_WHOLE_HEAP.includes(measure) ? chosen : undefined;
}

/** The time is the timeline's own choice, and so does not narrow it. */
export function seriesOf(profile: Profile, scope: Scope, { measure, site }: Selection): Series {
  const narrowing = narrowingOf(scope.run, measure);
  const counted = narrowing?.usage.blocks;
  const narrowed = (mask: Mask) =>
    counted ? profile.stacks.mask((stack) => mask[stack] && counted[stack]) : mask;
  const coloured = largestSites(profile, scope, narrowed(scope.butForSite));
  const apart = site ? [site] : coloured;

  const layerOfSite = new Int32Array(profile.frames.length).fill(apart.length);
  apart.forEach((site, layer) => (layerOfSite[site] = layer));
  const { sites } = scope.ends;
  const numbers = narrowed(scope.stacks).slice();
  for (let stack = 0; stack < numbers.length; stack++)
    numbers[stack] *= layerOfSite[sites[stack]] + 1;
  const layers = overTime(scope.run, numbers, apart.length + 1)
    .map((bytes, layer) => ({ site: apart[layer] ?? 0, bytes }))
    .filter(({ bytes }) => bytes.some(Boolean));
  const total = scope.run.moments.map((_, at) => layers.reduce((sum, l) => sum + l.bytes[at], 0));
  return { coloured, layers, total, narrowing };
}

// What the timeline can draw beside the sites: lines of other amounts, and landmarks.
import { HEAP, isOfHeap, type Run, type Unit } from "./run";

export interface Line {
  key: string;
  name: string;
  unit: Unit;
  times: number[];
  amounts: number[];
  end?: number; // If it stops before the timeline does.
  isFixed?: boolean; // It belongs to the selection, and cannot be hidden.
}

/** An amount that is rough was read a little before or after the time that it stands for. */
export interface Reading {
  amount: number;
  isRough?: boolean;
}

export const RESOURCE_NAMES: Record<string, string> = {
  resident: "Resident in RAM",
  mapped: "Anonymous mappings",
  "mapped-files": "Mapped files",
  unjoined: "Unjoined threads",
  descriptors: "Open descriptors",
};

const NEAR = 1 / 50; // Of the run.

/** A resident size of 0 is not known. */
const readingsOf = ({ readings }: Run, key: string) =>
  readings.filter((reading) => key !== "resident" || reading[key]);

export function resourceLines(run: Run): Line[] {
  return Object.entries(RESOURCE_NAMES)
    .map(([key, name]) => ({
      key,
      name,
      unit: run.measures.get(key) ?? HEAP,
      times: readingsOf(run, key).map(({ time }) => time),
      amounts: readingsOf(run, key).map((reading) => reading[key]),
    }))
    .filter(({ amounts }) => amounts.some(Boolean));
}

export const amountAt = ({ times, amounts }: Pick<Line, "times" | "amounts">, time: number) =>
  amounts[times.findLastIndex((other) => other <= time)] ?? 0;

/** `own` is the reading of that very moment, if there is one. Gives nothing if none is near. */
export function readingAt(run: Run, key: string, time: number, own?: Run["readings"][0]) {
  const readings = readingsOf(run, key);
  if (own && readings.includes(own)) return { amount: own[key] };
  const distance = (reading: typeof own) => Math.abs((reading?.time ?? Infinity) - time);
  const nearest = readings.reduce<typeof own>(
    (best, other) => (distance(other) <= distance(best) ? other : best),
    undefined,
  );
  return nearest && distance(nearest) <= NEAR * (run.readings.at(-1)?.time ?? 0)
    ? { amount: nearest[key], isRough: true }
    : undefined;
}

export interface Landmark {
  kind: "peak" | "walk" | "mark";
  name: string;
  time: number;
  point?: number; // That was taken at it, if one was.
}

export function landmarksOf(run: Run, unit: Unit): Landmark[] {
  const points = run.pointsOf(unit);
  const at = (kind: Landmark["kind"], name: string, time: number, snapshot = -1) => {
    const point = points.findIndex(({ number }) => number === snapshot);
    return { kind, name, time, point: point < 0 ? undefined : point };
  };
  const peak = run.moments.find(({ isPeak }) => isPeak);
  return [
    ...(peak && isOfHeap(unit) ? [at("peak", "peak", peak.time, peak.number)] : []),
    ...(run.walk?.time && isOfHeap(unit) ? [at("walk", "walk", run.walk.time)] : []),
    ...run.data.marks.map(({ name, time, snapshot }) => at("mark", name, time, snapshot)),
  ];
}

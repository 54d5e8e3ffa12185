// What the timeline can draw beside the sites: lines of other amounts, and landmarks.
import { HEAP, type Run, type Unit } from "./run";
import type { Scope } from "./scope";
import { totalOverTime } from "./series";

export interface Line {
  key: string;
  name: string;
  unit: Unit;
  times: number[];
  amounts: number[];
  end?: number; // If it stops before the timeline does.
  isFixed?: boolean; // It belongs to the selection, and cannot be hidden.
}

export const RESOURCE_NAMES: Record<string, string> = {
  resident: "Resident in RAM",
  mapped: "Anonymous mappings",
  "mapped-files": "Mapped files",
  unjoined: "Unjoined threads",
  descriptors: "Open descriptors",
};

export function linesOf(scope: Scope, measure: string): Line[] {
  const { run, earlier } = scope;
  const heapLine = (key: string, name: string, run: Run, amounts: number[]): Line => ({
    key,
    name,
    unit: HEAP,
    times: run.moments.map(({ time }) => time),
    amounts,
  });
  const lines = [heapLine("heap", "Whole heap", run, run.heapOverTime)];
  if (earlier?.data.timeUnit === run.data.timeUnit)
    lines.unshift({
      ...heapLine("old", "The old run", earlier, totalOverTime(earlier, scope.stacks)),
      end: earlier.moments.at(-1)?.time,
      isFixed: true,
    });
  for (const [key, name] of Object.entries(RESOURCE_NAMES)) {
    const amounts = run.data.readings.map((reading) => reading[key]);
    const times = run.data.readings.map(({ time }) => time);
    const unit = run.measures.get(key) ?? HEAP;
    if (amounts.some(Boolean))
      lines.push({ key, name, unit, times, amounts, isFixed: key === measure });
  }
  return lines;
}

export const amountAt = ({ times, amounts }: Pick<Line, "times" | "amounts">, time: number) =>
  amounts[times.findLastIndex((other) => other <= time)] ?? 0;

export interface Landmark {
  kind: "peak" | "walk" | "mark";
  name: string;
  time: number;
  moment: number; // The snapshot that stands for it.
}

export function landmarksOf(run: Run): Landmark[] {
  const at = (kind: Landmark["kind"], name: string, time: number, moment = run.momentAt(time)) => ({
    kind,
    name,
    time,
    moment,
  });
  const peak = run.moments.findIndex(({ isPeak }) => isPeak);
  return [
    ...(peak < 0 ? [] : [at("peak", "peak", run.moments[peak].time, peak)]),
    ...(run.walk?.time ? [at("walk", "walk", run.walk.time)] : []),
    ...run.data.marks.map(({ name, time }) => at("mark", name, time)),
  ];
}

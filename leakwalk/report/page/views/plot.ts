// Draws the timeline's axes, layers and lines with uPlot. Amounts hold until they change: steps.
import uPlot from "uplot";
import { amountAt, type Line } from "../model/lines";
import { compact, roundBytes } from "./format";

/** In pixels, around the plotted area, over which Timeline lays its landmarks. */
export const MARGINS = { left: 68, right: 40, top: 34, bottom: 26 };

export interface Picture {
  times: number[]; // Of the snapshots.
  end: number;
  layers: { bytes: number[]; colour: string }[]; // From the bottom.
  lines: (Line & { colour: string })[];
}

/** One point for each snapshot and each reading, in order of time. */
function pointsOf({ times, lines, end }: Picture) {
  const others = new Set([end, ...lines.flatMap((line) => line.times)]);
  times.forEach((time) => others.delete(time));
  return [
    ...times.map((time, moment) => ({ time, moment })),
    ...[...others].map((time) => ({ time, moment: times.findLastIndex((at) => at <= time) })),
  ].sort((one, other) => one.time - other.time);
}

function dataOf(picture: Picture): uPlot.AlignedData {
  const points = pointsOf(picture);
  let below = points.map(() => 0);
  const tops = picture.layers.map(
    ({ bytes }) => (below = below.map((sum, i) => sum + (bytes[points[i].moment] ?? 0))),
  );
  return [
    points.map(({ time }) => time),
    ...tops.reverse(), // Each is filled down to zero, and the lower ones then cover it.
    ...picture.lines.map((line) =>
      points.map(({ time }) => (time > (line.end ?? time) ? null : amountAt(line, time))),
    ),
  ];
}

function axesOf(picture: Picture, colour: (name: string) => string): uPlot.Axis[] {
  const grid = { stroke: colour("--grid"), width: 1 };
  const axis = { stroke: colour("--muted"), font: "11px system-ui, sans-serif", grid, ticks: grid };
  const powers = (base: number) => Array.from({ length: 54 }, (_, power) => base ** power);
  const whole = powers(10).flatMap((power) => [power, 2 * power, 5 * power]);
  const numbers = { ...axis, incrs: whole, values: (_: uPlot, at: number[]) => at.map(compact) };
  return [
    { ...numbers, size: MARGINS.bottom, space: 70, grid: { show: false } },
    { ...axis, size: MARGINS.left, incrs: powers(2), values: (_, at) => at.map(roundBytes) },
    ...(picture.lines.some(({ unit }) => !unit.hasBytes)
      ? [{ ...numbers, scale: "count", side: 1, size: MARGINS.right, grid: { show: false } }]
      : []),
  ];
}

/** Gives a function that removes it. */
export function drawPlot(box: HTMLElement, picture: Picture): () => void {
  const style = getComputedStyle(box);
  const colour = (name: string) => style.getPropertyValue(name);
  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  const steps = { paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false } };
  const fromZero: uPlot.Scale = { range: (_, _low, high) => [0, 1.04 * high || 1] };
  const axes = axesOf(picture, colour);
  const plot = new uPlot(
    {
      ...size(),
      padding: [MARGINS.top, axes[2] ? 0 : MARGINS.right, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false, range: [0, picture.end] }, y: fromZero, count: fromZero },
      axes,
      series: [
        {},
        ...picture.layers
          .map((layer) => ({ ...steps, stroke: colour(layer.colour), fill: colour(layer.colour) }))
          .reverse(),
        ...picture.lines.map((line) => ({
          ...steps,
          stroke: colour(line.colour),
          width: 2,
          dash: line.unit.hasBytes ? [6, 3] : [2, 2],
          scale: line.unit.hasBytes ? "y" : "count",
        })),
      ],
    },
    dataOf(picture),
    box,
  );
  const observer = new ResizeObserver(() => plot.setSize(size()));
  observer.observe(box);
  return () => {
    observer.disconnect();
    plot.destroy();
  };
}

// Draws the timeline's axes, layers and lines with uPlot. Amounts hold until they change: steps.
import uPlot from "uplot";
import { amountAt, type Line } from "../model/lines";
import type { Unit } from "../model/run";
import { compact, roundBytes } from "./format";

/** In pixels, around the plotted area, over which Timeline lays its landmarks. */
export const MARGINS = { left: 64, right: 58, top: 34, bottom: 26 };

const COLUMN_PIXELS = 12;
const PALENESS = 0.6;

export interface Picture {
  times: number[]; // Of the snapshots.
  end: number;
  unit: Unit; // Of the layers, and so of the left axis.
  layers: { amounts: number[]; colour: string }[]; // From the bottom.
  isPale: boolean;
  column?: { time: number; parts: { amount: number; colour: string }[] };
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
    ({ amounts }) => (below = below.map((sum, i) => sum + (amounts[points[i].moment] ?? 0))),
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
  const incrs = Array.from({ length: 20 }, (_, power) =>
    [1, 2, 5].map((n) => n * 10 ** power),
  ).flat();
  const of = (hasBytes: boolean) => ({
    ...axis,
    incrs,
    values: (_: uPlot, at: number[]) =>
      at.map((amount) => (hasBytes ? roundBytes : compact)(amount)),
  });
  const { hasBytes } = picture.unit;
  return [
    { ...of(false), size: MARGINS.bottom, space: 70, grid: { show: false } },
    { ...of(hasBytes), size: MARGINS.left },
    ...(picture.lines.some(({ unit }) => unit.hasBytes !== hasBytes)
      ? [{ ...of(!hasBytes), scale: "right", side: 1, size: MARGINS.right, grid: { show: false } }]
      : []),
  ];
}

function drawColumn(plot: uPlot, { column }: Picture, colour: (name: string) => string) {
  if (!column) return;
  const width = COLUMN_PIXELS * devicePixelRatio;
  const left = plot.valToPos(column.time, "x", true) - width / 2;
  const height = (amount: number) => plot.valToPos(amount, "y", true);
  let below = 0;
  for (const part of column.parts) {
    const top = height(below + part.amount);
    plot.ctx.fillStyle = colour(part.colour);
    plot.ctx.fillRect(left, top, width, height(below) - top);
    below += part.amount;
  }
}

/** Gives a function that removes it. */
export function drawPlot(box: HTMLElement, picture: Picture): () => void {
  const style = getComputedStyle(box);
  const colour = (name: string) => style.getPropertyValue(name);
  const size = () => ({ width: box.clientWidth, height: box.clientHeight });
  const steps = { paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false } };
  const fill = (name: string) =>
    picture.isPale
      ? `color-mix(in srgb, ${colour("--paper")} ${100 * PALENESS}%, ${colour(name)})`
      : colour(name);
  const fromZero = (least = 0): uPlot.Scale => ({
    range: (_, _low, high) => [0, 1.04 * Math.max(high, least) || 1],
  });
  const columnTop = picture.column?.parts.reduce((sum, { amount }) => sum + amount, 0);
  const axes = axesOf(picture, colour);
  const plot = new uPlot(
    {
      ...size(),
      padding: [MARGINS.top, axes[2] ? 0 : MARGINS.right, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: [0, picture.end] },
        y: fromZero(columnTop),
        right: fromZero(),
      },
      hooks: { draw: [(plot) => drawColumn(plot, picture, colour)] },
      axes,
      series: [
        {},
        ...picture.layers
          .map((layer) => ({ ...steps, stroke: fill(layer.colour), fill: fill(layer.colour) }))
          .reverse(),
        ...picture.lines.map((line) => ({
          ...steps,
          stroke: colour(line.colour),
          width: 2,
          dash: line.unit.hasBytes ? [6, 3] : [2, 2],
          scale: line.unit.hasBytes === picture.unit.hasBytes ? "y" : "right",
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

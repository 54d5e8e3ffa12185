// Lies over the timeline's plot. It shows the landmarks and the chosen time, and takes the choice.
import { useRef, useState } from "preact/hooks";
import type { Landmark } from "../model/lines";
import type { Explorer } from "./explorer";
import { timeText } from "./format";
import { MARGINS } from "./plot";

const NEAR = 4; // Pixels.
const LABEL_ROOM = 0.06; // Of the width.

const ordered = (one: number, other: number) =>
  one === other ? [one] : [Math.min(one, other), Math.max(one, other)];

/** Marks have a row of labels of their own, where one that has no room is left out. In the other
 * row it joins its neighbour. */
function labelsOf(landmarks: Landmark[], end: number) {
  const labels: { time: number; text: string; isMark: boolean }[] = [];
  for (const { kind, name, time } of landmarks) {
    const isMark = kind === "mark";
    const near = labels.find(
      (label) => label.isMark === isMark && Math.abs(label.time - time) < LABEL_ROOM * end,
    );
    if (!near) labels.push({ time, text: name, isMark });
    else if (!isMark) near.text += `, ${name}`;
  }
  return labels;
}

export function TimePicker(props: { explorer: Explorer; onHover: (time: number[]) => void }) {
  const { selection, scope, timeline, choose } = props.explorer;
  const { points, landmarks, end } = timeline;
  const stops = landmarks.flatMap(({ point }) => point ?? []);
  const last = points.length - 1;
  const [pointed, setPointed] = useState<number[]>([]);
  const pressed = useRef<number | null>(null);
  const anchor = useRef(0); // The end of a span that the keyboard does not move.
  const place = (time: number) => `${(100 * time) / end}%`;

  function momentUnder(event: PointerEvent) {
    const { left, width } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const time = ((event.clientX - left) / width) * end;
    const distance = (point: number) => (Math.abs(points[point].time - time) * width) / end;
    const [near] = stops
      .filter((stop) => distance(stop) < NEAR)
      .sort((one, other) => distance(one) - distance(other));
    return (
      near ??
      Math.max(
        points.findLastIndex((point) => point.time <= time),
        0,
      )
    );
  }
  const span = (event: PointerEvent) =>
    ordered(pressed.current ?? momentUnder(event), momentUnder(event));

  function point(time: number[]) {
    setPointed(time);
    props.onHover(time);
  }

  function onKeyDown(event: KeyboardEvent) {
    const [first = stops[0] ?? 0, second = first] = selection.time;
    const [fixed, moving] = anchor.current === second ? [second, first] : [first, second];
    const next = {
      ArrowLeft: Math.max(moving - 1, 0),
      ArrowRight: Math.min(moving + 1, last),
      Home: 0,
      End: last,
      PageUp: Math.max(0, ...stops.filter((stop) => stop < moving)),
      PageDown: Math.min(last, ...stops.filter((stop) => stop > moving)),
    }[event.key];
    if (event.key === "Escape") choose({ time: [] });
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    anchor.current = event.shiftKey ? fixed : next;
    choose({ time: ordered(anchor.current, next) }, { gesture: "time" });
  }

  const band = (className: string, [from, to = from]: number[]) =>
    points[to] && (
      <div
        class={className}
        style={{
          left: place(points[from].time),
          width: place(points[to].time - points[from].time),
        }}
      />
    );
  const names = landmarks.filter(({ point }) => selection.time.includes(point ?? -1));
  return (
    <div
      id="time"
      style={Object.fromEntries(Object.entries(MARGINS).map(([side, n]) => [side, `${n}px`]))}
      role="slider"
      tabIndex={0}
      aria-label="Time. Arrows move it, Page Up and Page Down go to marks, and Shift makes a span"
      aria-valuemin={0}
      aria-valuemax={last}
      aria-valuenow={selection.time.at(-1) ?? 0}
      aria-valuetext={
        selection.time.length
          ? [timeText(scope, selection.time), ...names.map(({ name }) => name)].join(", ")
          : "none chosen"
      }
      onKeyDown={onKeyDown}
      onPointerDown={(event) => {
        if (event.button) return;
        pressed.current = momentUnder(event);
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => point(span(event))}
      onPointerUp={(event) => {
        if (pressed.current !== null) choose({ time: span(event) });
        pressed.current = null;
        point([]);
      }}
      onPointerCancel={() => (pressed.current = null)}
      onPointerLeave={() => point([])}
    >
      {landmarks.map(({ kind, name, time }) => (
        <div class={`landmark ${kind}`} title={name} style={{ left: place(time) }} />
      ))}
      {labelsOf(landmarks, end).map(({ time, text, isMark }) => (
        <span class={`landmark-label${isMark ? " mark" : ""}`} style={{ left: place(time) }}>
          {text}
        </span>
      ))}
      {band("band chosen", selection.time)}
      {band("band", pointed)}
    </div>
  );
}

// The heap over time, stacked by site, or the total of another resource.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { timeOfMeasure } from "../model/key";
import { RESOURCE_NAMES } from "../model/lines";
import { isOfHeap } from "../model/run";
import type { Explorer } from "./explorer";
import { timeUnit } from "./format";
import { Legend } from "./Legend";
import { colourOf, Section } from "./parts";
import { drawPlot, type Picture } from "./plot";
import { TimePicker } from "./TimePicker";

/** A canvas does not follow the style sheet, so it is drawn again when the system's mode changes. */
function useDarkMode() {
  const [query] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [isDark, setDark] = useState(query.matches);
  useEffect(() => void (query.onchange = () => setDark(query.matches)), []);
  return isDark;
}

/** Where the layers have more than is selected, a solid column has just that, at its own moment. */
function columnOf({ selection, scope, timeline, key }: Explorer): Picture["column"] {
  const time = timeOfMeasure(scope, timeline);
  if (
    !timeline.isWider ||
    scope.isWider ||
    scope.earlier ||
    selection.time.length ||
    time === undefined
  )
    return undefined;
  const parts = key.sites.map(({ site, amount }) => ({
    amount,
    colour: colourOf(timeline.coloured, site),
  }));
  return { time, parts };
}

function noteOf({ scope: { run, measure }, timeline }: Explorer, hasColumn: boolean) {
  const hasLooseMarks = timeline.landmarks.some(
    ({ kind, point }) => kind === "mark" && point === undefined,
  );
  return [
    isOfHeap(measure)
      ? timeline.isWider &&
        "Pale areas are all the live blocks of these stacks: the file cannot tell the selected ones apart over time."
      : "The area is the whole process: the file has stacks only at the end.",
    hasColumn && "The column is the selection.",
    `Time is in ${timeUnit(run)}. Click for a moment, or drag for what changed.`,
    hasLooseMarks && "This file has no snapshots at its marks, so a choice cannot fall on one.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function Timeline({ explorer }: { explorer: Explorer }) {
  const { selection, scope, timeline } = explorer;
  const { measure } = scope;
  const { points, end, coloured, isWider } = timeline;
  const box = useRef<HTMLDivElement>(null);
  const [hovered, setHovered] = useState<number[]>([]);
  const column = columnOf(explorer);

  useLayoutEffect(() => {
    const layers = timeline.layers.map(({ site, amounts }) => ({
      amounts,
      colour: isOfHeap(measure) ? colourOf(coloured, site) : "--bar-fill",
    }));
    const lines = timeline.lines
      .filter(({ key, isFixed }) => isFixed || selection.lines.includes(key))
      .map((line) => ({ ...line, colour: `--line-${line.key}` }));
    const times = points.map(({ time }) => time);
    const picture = { times, end, unit: measure, layers, isPale: isWider, column, lines };
    return box.current ? drawPlot(box.current, picture) : undefined;
  }, [timeline, JSON.stringify(column), selection.lines, useDarkMode()]);

  return (
    <Section
      id="timeline"
      title={`${RESOURCE_NAMES[measure.name] ?? "Heap"} over time`}
      note={noteOf(explorer, !!column)}
    >
      <div class="timeline">
        <div class="plot">
          <div class="canvas" ref={box} />
          {points.length > 0 && <TimePicker explorer={explorer} onHover={setHovered} />}
        </div>
        <Legend explorer={explorer} hovered={hovered} />
      </div>
    </Section>
  );
}

// The heap over time, stacked by site.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { linesOf } from "../model/lines";
import type { Series } from "../model/series";
import type { Explorer } from "./explorer";
import { timeUnit } from "./format";
import { Legend } from "./Legend";
import { colourOf, Section } from "./parts";
import { drawPlot } from "./plot";
import { TimePicker } from "./TimePicker";

/** A canvas does not follow the style sheet, so it is drawn again when the system's mode changes. */
function useDarkMode() {
  const [query] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [isDark, setDark] = useState(query.matches);
  useEffect(() => void (query.onchange = () => setDark(query.matches)), []);
  return isDark;
}

export function Timeline({ explorer, series }: { explorer: Explorer; series: Series }) {
  const { selection, scope } = explorer;
  const { run } = scope;
  const box = useRef<HTMLDivElement>(null);
  const [hovered, setHovered] = useState<number[]>([]);
  const lines = useMemo(() => linesOf(scope, selection.measure), [scope]);
  const shown = lines.filter(({ key, isFixed }) => isFixed || selection.lines.includes(key));
  const times = run.moments.map(({ time }) => time);
  const lastTimes = [...lines.map((line) => line.times.at(-1) ?? 0), run.walk?.time ?? 0];
  // The last step needs some width, to be seen and to be clicked.
  const end = 1.015 * Math.max(...lastTimes, run.data.marks.at(-1)?.time ?? 0) || 1;

  useLayoutEffect(() => {
    const layers = series.layers.map(({ site, bytes }) => ({
      bytes,
      colour: colourOf(series.coloured, site),
    }));
    const coloured = shown.map((line) => ({ ...line, colour: `--line-${line.key}` }));
    return box.current ? drawPlot(box.current, { times, end, layers, lines: coloured }) : undefined;
  }, [series, scope.earlier, selection.measure, selection.lines, useDarkMode()]);

  const only = series.narrowing ? `Only stacks with bytes ${series.narrowing.meaning}. ` : "";
  return (
    <Section
      id="timeline"
      title="Heap over time"
      note={`${only}Time is in ${timeUnit(run)}. Click for a moment, or drag for what changed.`}
    >
      <div class="timeline">
        <div class="plot">
          <div class="canvas" ref={box} />
          {times.length > 0 && <TimePicker explorer={explorer} end={end} onHover={setHovered} />}
        </div>
        <Legend explorer={explorer} series={series} lines={lines} hovered={hovered} />
      </div>
    </Section>
  );
}

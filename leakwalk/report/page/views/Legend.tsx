// The timeline's key, with the amounts at the time that is pointed at or chosen.
import { amountAt, type Line } from "../model/lines";
import { HEAP } from "../model/run";
import type { Series } from "../model/series";
import type { Explorer } from "./explorer";
import { capital, compact, roundIn, signed, timeUnit } from "./format";
import { colourOf, FrameName, Swatch } from "./parts";

/** With no time chosen, it is the measure's own moment, or else the end. */
function usualMoment({ scope: { run }, selection: { measure } }: Explorer) {
  const peak = run.moments.findIndex(({ isPeak }) => isPeak);
  return measure === "peak" && peak >= 0 ? peak : run.moments.length - 1;
}

export function Legend(props: {
  explorer: Explorer;
  series: Series;
  lines: Line[];
  hovered: number[];
}) {
  const { explorer, series } = props;
  const { selection, scope, choose } = explorer;
  const { moments } = scope.run;
  const given = [props.hovered, selection.time].find((time) => time.length);
  const time = given ?? [usualMoment(explorer)];
  if (!time.every((moment) => moments[moment])) return null;

  const amount = (at: (moment: number) => number, unit = HEAP) => (
    <span class="number">
      {time.length === 2
        ? signed(at(time[1]) - at(time[0]), roundIn(unit))
        : roundIn(unit)(at(time[0]))}
    </span>
  );
  // A run goes on after the heap's last change, so its end is later than its last snapshot.
  const lineAt = (line: Line) => (moment: number) =>
    line.key === "heap"
      ? line.amounts[moment]
      : amountAt(line, moment === moments.length - 1 ? Infinity : moments[moment].time);
  const when = time.map((moment) => compact(moments[moment].time)).join(" to ");
  const toggle = (key: string) =>
    selection.lines.includes(key)
      ? selection.lines.filter((other) => other !== key)
      : [...selection.lines, key];

  return (
    <div class="legend">
      <p class="entry total">
        <span class="name">
          {capital(time.length === 2 ? "from" : "at")} {when} {timeUnit(scope.run)}
        </span>
        {amount((moment) => series.total[moment])}
      </p>
      {series.layers.map(({ site, bytes }) => (
        <button
          key={site}
          class="entry layer"
          disabled={!site}
          aria-pressed={site > 0 && site === selection.site}
          onClick={() => choose({ site: site === selection.site ? 0 : site })}
        >
          <Swatch colour={colourOf(series.coloured, site)} />
          {site ? (
            <FrameName explorer={explorer} frame={site} />
          ) : (
            <span class="name">Other sites</span>
          )}
          {amount((moment) => bytes[moment])}
        </button>
      ))}
      <div class="lines">
        {props.lines.map((line) => (
          <label key={line.key} class="entry" style={{ "--line": `var(--line-${line.key})` }}>
            <input
              type="checkbox"
              checked={line.isFixed || selection.lines.includes(line.key)}
              disabled={line.isFixed}
              onChange={() => choose({ lines: toggle(line.key) })}
            />
            <span class="name">{line.name}</span>
            {amount(lineAt(line), line.unit)}
          </label>
        ))}
      </div>
    </div>
  );
}

// The timeline's key, with the amounts at the time that is pointed at or chosen, or the measure's.
import { keyAtTime } from "../model/key";
import type { Reading } from "../model/lines";
import type { Unit } from "../model/run";
import type { Explorer } from "./explorer";
import { capital, compact, exact, meaningOf, roundIn, signed, timeUnit } from "./format";
import { colourOf, FrameName, Swatch } from "./parts";

function Figure(props: { reading?: Reading; unit: Unit; isChange: boolean }) {
  const { reading, unit, isChange } = props;
  if (!reading)
    return (
      <span class="number note" title="The file has no reading of it near that time">
        not known
      </span>
    );
  const { amount, isRough } = reading;
  return (
    <span class="number" title={isRough ? "As it was read shortly before or after" : exact(amount)}>
      {isRough && "≈ "}
      {isChange ? signed(amount, roundIn(unit)) : roundIn(unit)(amount)}
    </span>
  );
}

export function Legend({ explorer, hovered }: { explorer: Explorer; hovered: number[] }) {
  const { selection, scope, timeline, choose } = explorer;
  const isHovered = hovered.length > 0 && hovered.every((point) => timeline.points[point]);
  const key = isHovered ? keyAtTime(scope, timeline, hovered) : explorer.key;
  const time = isHovered ? hovered : selection.time;
  const when = time.map((point) => compact(timeline.points[point].time)).join(" to ");
  const title = time.length
    ? `${key.isChange ? "from" : "at"} ${when} ${timeUnit(scope.run)}`
    : meaningOf(scope);
  const figure = (amount: number) => (
    <Figure reading={{ amount }} unit={scope.measure} isChange={key.isChange} />
  );
  const firstTotal = timeline.lines.find(({ key }) => key !== "old");
  const toggle = (key: string) =>
    selection.lines.includes(key)
      ? selection.lines.filter((other) => other !== key)
      : [...selection.lines, key];

  return (
    <div class="legend">
      <p class="entry total">
        <span class="name">{capital(title)}</span>
        {figure(key.total)}
      </p>
      {key.sites.map(({ site, amount }) => (
        <button
          key={site}
          class="entry layer"
          disabled={!site}
          aria-pressed={site > 0 && site === selection.site}
          onClick={() => choose({ site: site === selection.site ? 0 : site })}
        >
          <Swatch colour={colourOf(timeline.coloured, site)} />
          {site ? (
            <FrameName explorer={explorer} frame={site} />
          ) : (
            <span class="name">Other sites</span>
          )}
          {figure(amount)}
        </button>
      ))}
      <div class="lines">
        {timeline.lines.map((line, index) => [
          line === firstTotal && (
            <p class="entry note when">
              {scope.earlier ? "The new run's totals" : "Totals"}
              {key.when === "time" ? "" : ` at the ${key.when}`}
            </p>
          ),
          <label key={line.key} class="entry" style={{ "--line": `var(--line-${line.key})` }}>
            <input
              type="checkbox"
              checked={line.isFixed || selection.lines.includes(line.key)}
              disabled={line.isFixed}
              onChange={() => choose({ lines: toggle(line.key) })}
            />
            <span class="name">{line.name}</span>
            <Figure reading={key.lines[index]} unit={line.unit} isChange={time.length === 2} />
          </label>,
        ])}
      </div>
    </div>
  );
}

// The flame graph: each frame is as wide as the bytes that were allocated through it.
import { hierarchy, type HierarchyRectangularNode, partition } from "d3-hierarchy";
import { useMemo, useRef, useState } from "preact/hooks";
import { type Branch, fromCallers, fromSites } from "../model/flame";
import type { Explorer } from "./explorer";
import { amountText, percent } from "./format";
import { Choices, colourOf, Section, Toggle } from "./parts";

type Bar = HierarchyRectangularNode<Branch>;

const NARROWEST = 1 / 200; // Of the whole width.
const NARROWEST_NAMED = 1 / 50;
const MOST_ROWS_IN_SIGHT = 18;
const ROW_PIXELS = 20;

function layOut(top: Branch): Bar[] {
  const ownWidth = ({ width, children }: Branch) =>
    children.reduce((rest, child) => rest - child.width, width);
  const bars: Bar[] = [];
  partition<Branch>()(hierarchy(top).sum(ownWidth)).eachBefore((bar) => bars.push(bar));
  return bars;
}

/** With no variable of its own, a bar's style takes the browser far less time. */
const placeOf = ({ x0, x1, depth }: Bar) =>
  `left:${100 * x0}%;width:${100 * (x1 - x0)}%;top:${depth * ROW_PIXELS}px`;

const pathTo = (bar: Bar) =>
  bar
    .ancestors()
    .reverse()
    .slice(1)
    .map(({ data }) => data.frame);

function neighbour(bars: Bar[], bar: Bar, key: string): Bar | null | undefined {
  const row = bars.filter(({ depth }) => depth === bar.depth);
  return {
    ArrowUp: bar.parent,
    ArrowDown: bar.children?.[0] ?? null,
    ArrowLeft: row[row.indexOf(bar) - 1] ?? null,
    ArrowRight: row[row.indexOf(bar) + 1] ?? null,
    Home: bars[0],
  }[key];
}

function figures({ scope }: Explorer, { data, x0, x1 }: Bar) {
  if (!scope.amounts.before) return `${amountText(scope, data.bytes)} (${percent(x1 - x0, 1)})`;
  const grown = (data.width + data.bytes) / 2;
  const parts = `${amountText(scope, grown)} and ${amountText(scope, data.bytes - grown)}`;
  return amountText(scope, data.bytes) + (Math.abs(data.bytes) < data.width ? ` (${parts})` : "");
}

/** The class that gives its colour. */
function lookOf({ profile, scope }: Explorer, { frame, bytes, width }: Branch) {
  if (frame && scope.matchingFrames[frame]) return "match";
  if (scope.amounts.before)
    return 2 * Math.abs(bytes) < width ? "plain" : bytes > 0 ? "up" : "down";
  return !frame || profile.frames[frame].isLibrary ? "plain" : `tone-${frame % 3}`;
}

function drawBars(explorer: Explorer, bars: Bar[], coloured: number[]) {
  const { profile, selection } = explorer;
  const chosenDepth = selection.isPathTurned === selection.isTurned ? selection.path.length : 0;
  return bars.map((bar, index) => {
    const { label, name, place } = profile.frames[bar.data.frame];
    const isSite = coloured.includes(bar.data.frame);
    return (
      <div
        id={`bar-${index}`}
        data-bar={index}
        role="treeitem"
        aria-level={bar.depth + 1}
        aria-selected={bar.depth > 0 && bar.depth === chosenDepth}
        aria-label={`${figures(explorer, bar)}: ${label}`}
        class={`bar ${lookOf(explorer, bar.data)}${isSite ? " site" : ""}`}
        style={placeOf(bar) + (isSite ? `;--site:var(${colourOf(coloured, bar.data.frame)})` : "")}
      >
        {bar.x1 - bar.x0 > NARROWEST_NAMED &&
          (selection.showsWholeNames ? label : place ? `${name} (${place})` : name)}
      </div>
    );
  });
}

function Tools({ explorer: { profile, selection, choose } }: { explorer: Explorer }) {
  const { blamed, whole } = profile.stacks;
  const hasWrappers = useMemo(() => blamed.nodes.some((n, stack) => n !== whole.nodes[stack]), []);
  return (
    <>
      {hasWrappers && (
        <Toggle
          label="Show wrappers and libraries"
          isOn={selection.showsWrappers}
          onChange={(showsWrappers) => choose({ showsWrappers, path: [], site: 0 })}
        />
      )}
      <Choices
        label="Direction"
        choices={[
          ["down", "From callers", "Start at main, and see what it calls"],
          ["up", "From sites", "Start at the lines that allocate, and see who calls them"],
        ]}
        chosen={selection.isTurned ? "up" : "down"}
        onChoose={(way) => choose({ isTurned: way === "up" })}
      />
    </>
  );
}

export function Flame({ explorer, coloured }: { explorer: Explorer; coloured: number[] }) {
  const { profile, selection, scope, choose } = explorer;
  const { isTurned, showsWholeNames, showsWrappers } = selection;
  const bars = useMemo(
    () => layOut((isTurned ? fromSites : fromCallers)(profile.stacks, scope, NARROWEST)),
    [scope.stacks, scope.ends, scope.amounts.after.bytes, scope.amounts.before?.bytes, isTurned],
  );
  const drawn = useMemo(() => drawBars(explorer, bars, coloured), [bars, scope, showsWholeNames]);
  const [pointed, setPointed] = useState<Bar | null>(null);
  const chosen = useRef<Bar>(bars[0]);
  // A choice makes new bars. The keyboard then goes on from the one that was chosen.
  const isSame = (bar: Bar) =>
    bar.depth === chosen.current.depth && bar.data.frame === chosen.current.data.frame;
  const active = pointed && bars.includes(pointed) ? pointed : (bars.find(isSame) ?? bars[0]);

  const barUnder = ({ target }: Event): Bar | undefined =>
    bars[Number((target as HTMLElement).dataset.bar)];
  function zoom(bar?: Bar) {
    if (!bar) return;
    chosen.current = bar;
    choose({ path: pathTo(bar), isPathTurned: isTurned && bar.depth > 0 });
  }
  function onKeyDown(event: KeyboardEvent) {
    const next = event.altKey ? undefined : neighbour(bars, active, event.key);
    if (event.key === "Enter") zoom(active);
    if (event.key === "Escape") zoom(bars[0]);
    if (next !== undefined) event.preventDefault();
    if (!next) return;
    setPointed(next);
    document.getElementById(`bar-${bars.indexOf(next)}`)?.scrollIntoView({ block: "nearest" });
  }

  const { wrappers } = scope.run.data;
  const passed = wrappers.length && !showsWrappers ? `Passed over: ${wrappers.join(", ")}. ` : "";
  const colours = scope.amounts.before ? "Red grew, blue shrank, and grey did both. " : "";
  const rows = Math.min(scope.ends.depth + 1, MOST_ROWS_IN_SIGHT);
  const size = { "--rows": rows, "--row": `${ROW_PIXELS}px` };
  return (
    <Section
      id="callers"
      title="Callers"
      note={`${colours}${passed}Click a frame to select its stacks.`}
      tools={<Tools explorer={explorer} />}
    >
      {bars[0].data.width ? (
        <div
          id="flame"
          style={size}
          role="tree"
          tabIndex={0}
          aria-label="Flame graph. Arrows move, Enter selects, and Escape clears"
          aria-activedescendant={`bar-${bars.indexOf(active)}`}
          onClick={(event) => zoom(barUnder(event))}
          onPointerOver={(event) => setPointed(barUnder(event) ?? active)}
          onKeyDown={onKeyDown}
        >
          {drawn}
          <div class="cursor" style={placeOf(active)} />
        </div>
      ) : (
        <p id="flame" class="empty" style={size}>
          Nothing is selected.
        </p>
      )}
      <p id="pointed">
        {active.data.width > 0 && (
          <>
            <b>{figures(explorer, active)}</b> {profile.frames[active.data.frame].label}
          </>
        )}
      </p>
    </Section>
  );
}

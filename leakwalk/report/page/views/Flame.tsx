// The flame graph: each frame is as wide as the bytes that were allocated through it.
import { hierarchy, type HierarchyRectangularNode, partition } from "d3-hierarchy";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Branch } from "../model/flame";
import { cleared } from "../model/selection";
import type { Explorer } from "./explorer";
import { amountText, percent } from "./format";
import { Choices, colourOf, FrameName, Section, Toggle, useScrolling } from "./parts";
import { Nothing } from "./SelectionLine";

type Bar = HierarchyRectangularNode<Branch>;

const NARROWEST_NAMED = 1 / 50; // Of the whole width.
const NARROWEST_PLACED = 1 / 12;
const MOST_ROWS_IN_SIGHT = 18;
const MOST_WRAPPERS = 3;
const ROW_PIXELS = 20;

/** The frames above the chosen one are only as wide as it is. */
function layOut(top: Branch, chosenDepth: number): Bar[] {
  const root = hierarchy(top);
  const above = new Set(
    root.descendants().flatMap(({ data, depth }) => (depth < chosenDepth ? data : [])),
  );
  const ownWidth = (branch: Branch) =>
    above.has(branch)
      ? 0
      : branch.children.reduce((rest, child) => rest - child.moved, branch.moved);
  const bars: Bar[] = [];
  partition<Branch>()(root.sum(ownWidth)).eachBefore((bar) => bars.push(bar));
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

function figures({ scope, flame }: Explorer, { data }: Bar) {
  if (!scope.amounts.before)
    return `${amountText(scope, data.bytes)} (${percent(data.bytes, flame.bytes)})`;
  const grown = (data.moved + data.bytes) / 2;
  const parts = `${amountText(scope, grown)} and ${amountText(scope, data.bytes - grown)}`;
  return amountText(scope, data.bytes) + (Math.abs(data.bytes) < data.moved ? ` (${parts})` : "");
}

/** The class that gives its colour. */
function lookOf({ profile, scope }: Explorer, { frame, bytes, moved }: Branch) {
  const { isLibrary, language } = profile.frames[frame];
  if (scope.matchingFrames?.[frame]) return "match";
  if (scope.amounts.before)
    return 2 * Math.abs(bytes) < moved ? "plain" : bytes > 0 ? "up" : "down";
  return !frame || isLibrary ? "plain" : `${language ? "script" : "tone"}-${frame % 3}`;
}

function drawBars(explorer: Explorer, bars: Bar[], chosenDepth: number) {
  const { profile } = explorer;
  const { coloured } = explorer.timeline;
  return bars.map((bar, index) => {
    const { label, name } = profile.frames[bar.data.frame];
    const width = bar.x1 - bar.x0;
    const isSite = !profile.isInspected && coloured.includes(bar.data.frame);
    return (
      <div
        id={`bar-${index}`}
        data-bar={index}
        role="treeitem"
        aria-level={bar.depth + 1}
        aria-selected={bar.depth > 0 && bar.depth === chosenDepth}
        aria-label={`${figures(explorer, bar)}: ${label}`}
        class={`bar ${lookOf(explorer, bar.data)}${isSite ? " site" : ""}${bar.depth < chosenDepth ? " above" : ""}`}
        style={placeOf(bar) + (isSite ? `;--site:var(${colourOf(coloured, bar.data.frame)})` : "")}
      >
        {width > NARROWEST_PLACED ? (
          <FrameName explorer={explorer} frame={bar.data.frame} />
        ) : (
          width > NARROWEST_NAMED && name
        )}
      </div>
    );
  });
}

function Tools({ explorer: { profile, selection, choose } }: { explorer: Explorer }) {
  const directions: [string, string, string][] = profile.isInspected
    ? [
        ["down", "From roots", "Start at the roots, and see what they hold"],
        ["up", "From groups", "Start at the groups, and see what holds them"],
      ]
    : [
        ["down", "From callers", "Start at main, and see what it calls"],
        ["up", "From sites", "Start at the lines that allocate, and see who calls them"],
      ];
  return (
    <>
      {profile.stacks.folded !== profile.stacks.whole && (
        <Toggle
          label="Show wrappers and libraries"
          isOn={selection.showsWrappers}
          onChange={(showsWrappers) =>
            choose({ showsWrappers, ...cleared(["path", "turnedPath", "site"]) })
          }
        />
      )}
      <Choices
        label="Direction"
        choices={directions}
        chosen={selection.isTurned ? "up" : "down"}
        onChoose={(way) => choose({ isTurned: way === "up" })}
      />
    </>
  );
}

function noteOf({ profile, selection, scope }: Explorer, bars: Bar[]) {
  const { wrappers } = scope.run.data;
  const more =
    wrappers.length > MOST_WRAPPERS ? ` and ${wrappers.length - MOST_WRAPPERS} more` : "";
  const frames = bars.map(({ data }) => profile.frames[data.frame]);
  const language = frames.find(({ language, isLibrary }) => language && !isLibrary)?.language;
  const isFolded = !selection.showsWrappers && profile.stacks.folded !== profile.stacks.blamed;
  return [
    scope.amounts.before
      ? "Red grew, blue shrank, and grey did both."
      : language && `Green frames are ${language}.`,
    isFolded && "Library frames are folded.",
    wrappers.length > 0 &&
      !selection.showsWrappers &&
      `Passed over: ${wrappers.slice(0, MOST_WRAPPERS).join(", ")}${more}.`,
    profile.isInspected
      ? "Each group is under its shortest chain of holders."
      : "Click a frame to select its stacks.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function Flame({ explorer }: { explorer: Explorer }) {
  const { profile, selection, scope, flame, timeline, choose } = explorer;
  const part = selection.isTurned ? "turnedPath" : "path";
  const chosenDepth = selection[part].length;
  const bars = useMemo(() => layOut(flame, chosenDepth), [flame]);
  const drawn = useMemo(
    () => drawBars(explorer, bars, chosenDepth),
    [bars, scope.matchingFrames, timeline.coloured, selection.showsWholeNames],
  );
  const scrolling = useScrolling([scope.butForFrame, scope.amounts, scope.ends, part], bars);
  const [pointed, setPointed] = useState<Bar | null>(null);
  const chosen = useRef<Bar>(bars[0]);
  // A choice makes new bars. The keyboard then goes on from the one that was chosen.
  const isSame = (bar: Bar) =>
    bar.depth === chosen.current.depth && bar.data.frame === chosen.current.data.frame;
  const active = pointed && bars.includes(pointed) ? pointed : (bars.find(isSame) ?? bars[0]);

  const barUnder = ({ target }: Event): Bar | undefined =>
    bars[Number((target as HTMLElement).closest<HTMLElement>(".bar")?.dataset.bar)];
  function zoom(bar?: Bar) {
    if (!bar) return;
    chosen.current = bar;
    choose({ [part]: pathTo(bar) });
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

  const rows = Math.min(bars[0].height + 1, MOST_ROWS_IN_SIGHT);
  const size = { "--rows": rows, "--row": `${ROW_PIXELS}px` };
  return (
    <Section
      id="callers"
      title={profile.isInspected ? "What holds what" : "Callers"}
      note={noteOf(explorer, bars)}
      tools={<Tools explorer={explorer} />}
    >
      {bars[0].value ? (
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
          {...scrolling}
        >
          {drawn}
          <div class="cursor" style={placeOf(active)} />
        </div>
      ) : (
        <Nothing id="flame" explorer={explorer} />
      )}
      <p id="pointed">
        {!!active.value && (
          <>
            <b>{figures(explorer, active)}</b> {profile.frames[active.data.frame].label}
          </>
        )}
      </p>
    </Section>
  );
}

// The tree of retained sizes. It opens level by level, and choosing a holder selects what it keeps.
import { useMemo, useState } from "preact/hooks";
import { type HolderRow, holderRows, moreOf, type Opened } from "../model/holderRows";
import type { Holding } from "../model/holding";
import { chooseBlocks, type Explorer } from "./explorer";
import { counted, exact, holderText, signed } from "./format";
import { barStyle, changeClass, FrameName, TypeName, useScrolling } from "./parts";

const idOf = ({ kind, holder }: HolderRow) => `${kind === "rest" ? "rest" : "holder"}-${holder}`;

interface Figure {
  heading: string;
  of: (row: HolderRow) => number;
  isChange?: boolean;
}

function figuresOf({ selected, whole, before }: Holding): Figure[] {
  const blocks: Figure = { heading: "Blocks", of: (row) => row.blocks };
  const retains: Figure = { heading: "Retains, B", of: (row) => row.retains };
  if (before)
    return [{ heading: "± bytes", of: (row) => row.change ?? 0, isChange: true }, retains];
  return selected.blocks[0] < whole.blocks[0]
    ? [{ heading: "Selected, B", of: (row) => row.bytes }, blocks, retains]
    : [retains, blocks];
}

/** Of blocks whose parent in the other run is not this one's match. */
function Move({ explorer: { profile }, row }: { explorer: Explorer; row: HolderRow }) {
  const { holders, moves } = profile;
  const other = row.from ?? row.to;
  const parent = holders[row.holder].parent;
  if (!other || [parent, moves.from.get(parent)].includes(holders[other].parent)) return null;
  return (
    <span class="note move">
      {row.from ? "was" : "is now"} under {holderText(profile, holders[other].parent)}
    </span>
  );
}

function Label({ explorer, row }: { explorer: Explorer; row: HolderRow }) {
  const { holders, isInspected } = explorer.profile;
  const { kind, label, field, site } = holders[row.holder];
  if (row.kind === "rest") return <span class="note">{counted(row.members.length, "other")}</span>;
  if (kind !== "blocks") return <b class={kind}>{holderText(explorer.profile, row.holder)}</b>;
  return (
    <>
      {field && <code class="field">{field}</code>}
      {label && <TypeName type={label} />}
      {!isInspected && <span class="note"> from </span>}
      {!(isInspected && label) && <FrameName explorer={explorer} frame={site} />}
      <Move explorer={explorer} row={row} />
    </>
  );
}

export function HolderTree({ explorer, holding }: { explorer: Explorer; holding: Holding }) {
  const { profile, selection, choose } = explorer;
  const [opened, setOpened] = useState<Opened>(new Map());
  const [activeId, setActiveId] = useState("");
  const rows = useMemo(
    () => holderRows(profile, holding, selection.holder, opened),
    [holding, selection.holder, opened],
  );
  const figures = figuresOf(holding);
  const whole = rows.reduce(
    (sum, row) => sum + (row.level > 1 ? 0 : Math.abs(figures[0].of(row))),
    0,
  );
  const active = rows.find((row) => idOf(row) === activeId) ?? rows[0];
  const scrolling = useScrolling(
    [holding.selected.bytes[0], holding.before?.bytes[0]],
    selection.holder,
  );

  const open = ({ holder, kind }: HolderRow) =>
    setOpened(
      new Map(opened).set(holder, kind === "rest" ? moreOf(opened, holder) : +(kind === "closed")),
    );

  function pick(row: HolderRow) {
    setActiveId(idOf(row));
    if (row.kind === "rest" || row.kind === "closed") open(row);
    if (row.kind === "rest") return setActiveId(`holder-${row.members[0]}`);
    chooseBlocks(explorer, "holder", row.to ?? row.holder);
  }

  function onKeyDown(event: KeyboardEvent) {
    const index = rows.indexOf(active);
    const go = (row?: HolderRow) => {
      if (!row) return;
      setActiveId(idOf(row));
      document.getElementById(idOf(row))?.scrollIntoView({ block: "nearest" });
    };
    const parent = () => rows.findLast((row, at) => at < index && row.level < active.level);
    const action = {
      ArrowDown: () => go(rows[index + 1]),
      ArrowUp: () => go(rows[index - 1]),
      ArrowRight: () => (active.kind === "closed" ? open(active) : go(rows[index + 1])),
      ArrowLeft: () => (active.kind === "open" ? open(active) : go(parent())),
      Home: () => go(rows[0]),
      End: () => go(rows.at(-1)),
      Enter: () => pick(active),
      Escape: () => choose({ holder: 0 }),
    }[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }

  const spell = ({ of, isChange }: Figure, row: HolderRow) =>
    row.to ? "–" : (isChange ? signed : exact)(of(row));
  return (
    <div class="panel holders" style={{ "--figures": figures.length }} {...scrolling}>
      <div class="holder headings" aria-hidden="true">
        <span>Holder</span>
        {figures.map(({ heading }) => (
          <span class="number">{heading}</span>
        ))}
      </div>
      <div
        id="holder-tree"
        role="tree"
        tabIndex={0}
        aria-label="Holders. Arrows move and open, and Enter selects what one keeps"
        aria-activedescendant={idOf(active)}
        onKeyDown={onKeyDown}
      >
        {rows.map((row) => (
          <div
            key={idOf(row)}
            id={idOf(row)}
            class={`holder ${row.kind}${row === active ? " active" : ""}`}
            style={{ "--level": row.level - 1 }}
            role="treeitem"
            aria-level={row.level}
            aria-expanded={row.kind === "open" || (row.kind === "closed" ? false : undefined)}
            aria-selected={row.kind !== "rest" && row.holder === selection.holder}
            onClick={() => pick(row)}
          >
            <span
              class="label"
              title={row.kind === "rest" ? undefined : holderText(profile, row.holder)}
            >
              <span
                class="twisty"
                aria-hidden="true"
                onClick={(event) => {
                  if (row.kind === "leaf") return;
                  event.stopPropagation();
                  open(row);
                }}
              />
              <Label explorer={explorer} row={row} />
            </span>
            {figures.map((figure, index) => (
              <span
                class={`number ${index ? "" : "share"} ${changeClass(figure.isChange, figure.of(row))}`}
                style={index ? undefined : barStyle(figure.of(row), whole)}
              >
                <span class="for-readers">{figure.heading}: </span>
                {spell(figure, row)}
              </span>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}

// A chain or a cycle from the top down, drawn and as text. A box's site can be chosen.
import { useState } from "preact/hooks";
import type { Arrow, Box, Drawing } from "../model/drawing";
import type { Profile } from "../model/profile";
import { cleared } from "../model/selection";
import type { Explorer } from "./explorer";
import { counted } from "./format";
import { FrameName, TypeName } from "./parts";
import { Sentence } from "./Places";

const ENDS_SHOWN = 3; // Of a long chain.

export const Key = () => (
  <ul class="key" aria-label="Key">
    <li>
      <span class="box root" /> root
    </li>
    <li>
      <span class="box" /> on the way
    </li>
    <li>
      <span class="box held" /> held
    </li>
    <li>
      <span class="box lost" /> lost
    </li>
    <li>
      <span class="arrow" /> pointer
    </li>
    <li>
      <span class="arrow inside" /> interior pointer
    </li>
  </ul>
);

const backText = (more: number) =>
  `${more ? `${counted(more, "more block")}, and ` : ""}back to the first`;

const restOf = ({ otherSites, between }: Box) =>
  (otherSites ? ` and ${counted(otherSites, "other line")}` : "") +
  (between ? `, linked by ${between}` : "");

/** A line for each box, and one for each arrow, as they are drawn. */
export function drawingText({ frames }: Profile, { root, boxes, back }: Drawing): string[] {
  const joined = (separator: string, ...words: (string | false | null)[]) =>
    words.filter(Boolean).join(separator);
  const arrowText = ({ field, storedIn, isInterior }: Arrow) =>
    `    -> ${joined(", ", field, isInterior && "by an interior pointer", storedIn && `stored in ${storedIn}`)}`.trimEnd();
  const boxText = (box: Box) =>
    `  ${joined(" ", box.isAside && "  among", box.amount, box.type, "from", frames[box.site].label)}${restOf(box)}`;
  return [
    ...(root ? [`  ${joined(", a ", root.label, root.type)}`] : []),
    ...boxes.flatMap((box) => [...(box.arrow ? [arrowText(box.arrow)] : []), boxText(box)]),
    ...(back ? [arrowText(back), `  ${backText(back.more)}`] : []),
  ];
}

function Pointer({ explorer, arrow }: { explorer: Explorer; arrow: Arrow }) {
  return (
    <>
      {arrow.field && <code class="field">{arrow.field}</code>}
      {arrow.isInterior && <span class="for-readers">by an interior pointer: </span>}
      {arrow.storedIn && (
        <span class="stored">
          stored in <Sentence explorer={explorer} text={arrow.storedIn} />
        </span>
      )}
    </>
  );
}

function Blocks({ explorer, box }: { explorer: Explorer; box: Box }) {
  const { profile, selection, choose } = explorer;
  // A box has the line that lists blame, which a stack through wrappers does not end in.
  const blamed = selection.showsWrappers && {
    ...cleared(["path", "turnedPath"]),
    showsWrappers: false,
  };
  return (
    <>
      {box.arrow && (
        <div class={`arrow${box.arrow.isInterior ? " inside" : ""}`}>
          <Pointer explorer={explorer} arrow={box.arrow} />
        </div>
      )}
      <button class={`box ${box.look}`} onClick={() => choose({ site: box.site, ...blamed })}>
        <span class="what">
          {box.isAside && <span class="note">among </span>}
          {box.amount && <b>{box.amount} </b>}
          {box.type && <TypeName type={box.type} />}
        </span>
        <span class="what">
          {!profile.isInspected && <span class="note">from </span>}
          {!(profile.isInspected && box.type) && <FrameName explorer={explorer} frame={box.site} />}
          <span class="note">{restOf(box)}</span>
        </span>
      </button>
    </>
  );
}

export function Diagram({ explorer, drawing }: { explorer: Explorer; drawing: Drawing }) {
  const { root, boxes, back } = drawing;
  const [isWhole, setWhole] = useState(false);
  const hidden = isWhole || boxes.length <= 2 * ENDS_SHOWN + 1 ? 0 : boxes.length - 2 * ENDS_SHOWN;
  const draw = (box: Box) => <Blocks explorer={explorer} box={box} />;
  return (
    <div class={back ? "diagram loop" : "diagram"}>
      {root && (
        <div class="box root">
          <span class="what">
            <b title={root.label}>{root.label}</b>{" "}
            {root.type && <code title={root.type}>{root.type}</code>}
          </span>
        </div>
      )}
      {boxes.slice(0, ENDS_SHOWN).map(draw)}
      {hidden > 0 && (
        <>
          <div class="arrow" />
          <button class="small" onClick={() => setWhole(true)}>
            Show {hidden} more links
          </button>
        </>
      )}
      {boxes.slice(ENDS_SHOWN + hidden).map(draw)}
      {back && (
        <p class="back">
          <Pointer explorer={explorer} arrow={back} />
          {back.storedIn && ": "}
          {backText(back.more)}
        </p>
      )}
    </div>
  );
}

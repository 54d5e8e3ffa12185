// Says what is selected and how much that is, with a button to clear each part.
import { isOfHeap } from "../model/run";
import { isEmpty } from "../model/scope";
import { type Choice, choicesIn, cleared } from "../model/selection";
import type { Explorer } from "./explorer";
import {
  amountIn,
  amountText,
  holderText,
  listed,
  meaningOf,
  percent,
  shortLabel,
  siteWord,
  timeText,
} from "./format";

const wordFor = ({ profile }: Explorer, part: Choice) =>
  ({ path: "frame", turnedPath: "caller", site: siteWord(profile) })[part as string] ?? part;

/** Short, and whole with a line for each step that leads to it. */
function textsOf({ profile, selection, scope }: Explorer, part: Choice): [string, string?] {
  const { frames, holderTree, data } = profile;
  if (part === "time") return [timeText(scope, selection.time)];
  if (part === "search") return [selection.search];
  if (part === "type") return [data.types[selection.type]];
  if (part === "holder") {
    const steps = holderTree.lineage(selection.holder).map((one) => holderText(profile, one));
    return [steps[0], steps.toReversed().join("\n")];
  }
  const steps = [selection[part]].flat().map((frame) => frames[frame]);
  return [shortLabel(steps[steps.length - 1]), steps.map(({ label }) => label).join("\n")];
}

function Amount({ explorer: { selection, scope, key } }: { explorer: Explorer }) {
  const { measure, amounts, totals } = scope;
  const { bytes, blocks, grown, whole } = totals;
  if (selection.time.length && !isOfHeap(measure))
    return (
      <>
        <b>{amountIn(measure, key.isChange, key.total)}</b>{" "}
        {key.isChange ? "in that time" : `${measure.meaning} then`}, in the whole process
      </>
    );
  const aside = amounts.before
    ? `${amountText(scope, grown)} grew, ${amountText(scope, bytes - grown)} shrank`
    : bytes !== whole && `${percent(bytes, whole)} of all`;
  return (
    <>
      <b>{amountText(scope, bytes, blocks)}</b> {meaningOf(scope)}
      {aside && <span class="note"> ({aside})</span>}
    </>
  );
}

/** What the file cannot know of the selection, and what the latest click has cleared. */
function Caveats({ explorer }: { explorer: Explorer }) {
  const { profile, selection, scope, dropped, choose } = explorer;
  const { measure, moments, isWider } = scope;
  const words = dropped.map((part) => (part === "measure" ? part : wordFor(explorer, part)));
  const sentences = [
    dropped.length > 0 &&
      `Your choice had nothing in common with the earlier ${listed(words)}, and has replaced that.`,
    selection.side === "change" &&
      selection.time.length > 0 &&
      "This is the new run alone, until you clear the time.",
    moments.length > 0 &&
      measure.stacks &&
      `It is all the blocks of the stacks that have any ${measure.meaning}.`,
    selection.time.length > 0 &&
      !isOfHeap(measure) &&
      "The stacks below are those at the end: the file has no others.",
    isWider &&
      "It is all the blocks of the stacks that have such blocks, since only the walk tells one from another.",
  ].filter(Boolean);
  if (!sentences.length) return null;
  return (
    <p id="caveats" role="status">
      {sentences.join(" ")}{" "}
      {isWider && profile.walkMeasure && (
        <button class="link" onClick={() => choose({ measure: profile.walkMeasure, time: [] })}>
          Select only those, at the walk
        </button>
      )}
    </p>
  );
}

export function SelectionLine({ explorer }: { explorer: Explorer }) {
  const { selection, scope, choose } = explorer;
  const parts = choicesIn(selection).reverse();
  const clear = (parts: Choice[]) =>
    choose(cleared(parts), isEmpty(scope) ? { gesture: `${parts}` } : {});

  return (
    <>
      <div class="row selection">
        <p id="selected" role="status">
          <Amount explorer={explorer} />
        </p>
        <div class="chips">
          {parts.map((part) => {
            const [text, whole = text] = textsOf(explorer, part);
            return (
              <button key={part} class="chip" title={whole} onClick={() => clear([part])}>
                <span class="for-readers">Clear the </span>
                <span class="note">{wordFor(explorer, part)}</span>
                <span class="name">{text}</span>
                <span aria-hidden="true">×</span>
              </button>
            );
          })}
          {parts.length > 1 && (
            <button class="small" onClick={() => clear(parts)}>
              Clear all
            </button>
          )}
        </div>
      </div>
      <Caveats explorer={explorer} />
    </>
  );
}

/** Says why a part has nothing to show, and offers the way back. */
export function Nothing({ explorer, id }: { explorer: Explorer; id?: string }) {
  const { selection, scope, choose } = explorer;
  const parts = choicesIn(selection);
  const verb = scope.amounts.before ? "changed" : `was ${meaningOf(scope)}`;
  return (
    <p id={id} class="empty">
      Nothing {parts.some((part) => part !== "time") && "that is selected "}
      {verb}.{" "}
      {parts.length > 0 && (
        <button class="link" onClick={() => choose(cleared(parts))}>
          Clear the {listed(parts.map((part) => wordFor(explorer, part)))}
        </button>
      )}
    </p>
  );
}

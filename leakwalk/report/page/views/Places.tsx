// Places in the source: as links, in sentences, and open in a dialog.
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Clue, ClueCount } from "../model/data";
import type { Evidence } from "../model/holding";
import { placesIn } from "../model/places";
import type { Profile } from "../model/profile";
import type { Run } from "../model/run";
import { toHash } from "../model/selection";
import type { Explorer } from "./explorer";
import { counted, shortLabel } from "./format";
import { CopyButton } from "./parts";

const MOST_CLUES = 3;

const GRADES = {
  sure: "The run has shown this",
  likely: "The evidence points here, and does not prove it",
};

export function PlaceLink({ explorer, frame }: { explorer: Explorer; frame: number }) {
  const { profile, selection, choose } = explorer;
  const place = profile.frames[frame];
  return (
    <a
      class="link"
      title={place.label}
      href={toHash(profile, { ...selection, place: frame })}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        choose({ place: frame });
      }}
    >
      {selection.showsWholeNames ? place.label : shortLabel(place)}
    </a>
  );
}

export const Grade = ({ grade }: { grade: Clue["grade"] }) =>
  grade && (
    <>
      {" "}
      <span class={`grade ${grade}`} title={GRADES[grade]}>
        <span class="for-readers">[</span>
        {grade}
        <span class="for-readers">]</span>
      </span>
    </>
  );

/** A sentence of the report's, with a link for each place, and its grade as a badge. */
export function Sentence({ explorer, text, run }: { explorer: Explorer; text: string; run?: Run }) {
  const [, words, grade] = text.match(/^(.*?)(?: \[(sure|likely)\])?$/s) ?? [];
  return (
    <>
      {placesIn(explorer.profile, words, run ?? explorer.scope.run).map((part) =>
        typeof part === "number" ? <PlaceLink explorer={explorer} frame={part} /> : part,
      )}
      <Grade grade={grade as Clue["grade"]} />
    </>
  );
}

export function clueText({ data }: Profile, { clue, count }: ClueCount) {
  const { text, item, grade } = data.clues[clue];
  return text + (item ? ` (${counted(count, item)})` : "") + (grade ? ` [${grade}]` : "");
}

export const storeText = ({ frames }: Profile, { key, blocks }: Evidence["stores"][0]) =>
  `Stored in ${frames[key].label} (${counted(blocks, "block")})`;

export function Clues({ explorer, clues, stores }: { explorer: Explorer } & Evidence) {
  const { profile } = explorer;
  const others = Math.max(clues.length - MOST_CLUES, 0) + Math.max(stores.length - MOST_CLUES, 0);
  return (
    <>
      {clues.slice(0, MOST_CLUES).map((one) => {
        const { grade, evidence } = profile.data.clues[one.clue];
        return (
          <div class={`clue ${grade ?? ""}`}>
            {[clueText(profile, one), ...evidence].map((text, line) => (
              <p class={line ? "note" : "answer"}>
                <Sentence explorer={explorer} text={text} />
              </p>
            ))}
          </div>
        );
      })}
      {stores.slice(0, MOST_CLUES).map((store) => (
        <p class="clue store">
          <Sentence explorer={explorer} text={storeText(profile, store)} />
        </p>
      ))}
      {others > 0 && <p class="note">And {counted(others, "other place")}.</p>}
    </>
  );
}

export const NoSource = ({ profile }: { profile: Profile }) => (
  <p class="note no-source">
    {profile.data.hasSource
      ? "The page has no source for this."
      : "To see the source here, write the page with --source-dir."}
  </p>
);

export function PlaceDialog({ explorer }: { explorer: Explorer }) {
  const { profile, selection, model, choose } = explorer;
  const { label, place, source } = profile.frames[selection.place];
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    // Nothing behind the dialog can have the keyboard until it is gone.
    return () =>
      queueMicrotask(() => {
        if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
      });
  }, []);

  const blocks = useMemo(() => model.selectionAt(selection, selection.place), [selection]);
  const close = () => choose({ place: 0 });
  return (
    <dialog
      ref={dialog}
      aria-labelledby="place-title"
      onClose={close}
      onClick={({ target }) => target === dialog.current && close()}
    >
      <div class="row">
        <h2 id="place-title">{label}</h2>
        <button class="small" onClick={close}>
          Close
        </button>
      </div>
      {source ? (
        <pre class="source" tabIndex={0}>
          {source.lines.map((text, index) => {
            const Line = source.first + index === source.line ? "mark" : "span";
            return <Line class="line" data-line={source.first + index}>{`${text}\n`}</Line>;
          })}
        </pre>
      ) : (
        <NoSource profile={profile} />
      )}
      <div class="row">
        {blocks && (
          <button class="small" onClick={() => choose(blocks, { section: "sites" })}>
            Select what is allocated, stored or lost here
          </button>
        )}
        <CopyButton
          what="place"
          lines={() => [source ? `${source.file}:${source.line}` : (place ?? label)]}
        />
      </div>
    </dialog>
  );
}

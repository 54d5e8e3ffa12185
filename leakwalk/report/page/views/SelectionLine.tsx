// Says what is selected and how much that is, with a button to clear each part.
import { firstSelection, type Selection } from "../model/selection";
import type { Explorer } from "./explorer";
import { amountText, holderText, meaningOf, percent, timeText } from "./format";

type Part = [key: keyof Selection, word: string, text: string];

function partsOf({ profile, selection, scope }: Explorer): Part[] {
  const { time, search, path, site, holder } = selection;
  const label = (frame: number) => {
    const { name, place } = profile.frames[frame];
    return place ? `${name} (${place})` : name;
  };
  const parts: (Part | false)[] = [
    time.length > 0 && ["time", "time", timeText(scope.run, time)],
    search.trim() !== "" && ["search", "search", search],
    path.length > 0 && ["path", "frame", label(path[path.length - 1])],
    site > 0 && ["site", "site", label(site)],
    holder > 0 && ["holder", "holder", holderText(profile, holder)],
  ];
  return parts.filter((part) => part !== false);
}

export function SelectionLine({ explorer }: { explorer: Explorer }) {
  const { profile, selection, scope, choose } = explorer;
  const { bytes, blocks, grown, whole } = scope.totals;
  const parts = partsOf(explorer);
  const aside = scope.amounts.before
    ? `${amountText(scope, grown)} grew, ${amountText(scope, bytes - grown)} shrank`
    : bytes !== whole && `${percent(bytes, whole)} of all`;

  function clear(cleared: Part[]) {
    const first = firstSelection(profile);
    document.getElementById("selected")?.focus({ preventScroll: true }); // The button will go.
    choose(Object.fromEntries(cleared.map(([key]) => [key, first[key]])));
  }
  return (
    <div class="row selection">
      <p id="selected" role="status" tabIndex={-1}>
        <b>{amountText(scope, bytes, blocks)}</b> {meaningOf(scope, selection)}
        {aside && <span class="note"> ({aside})</span>}
      </p>
      <div class="chips">
        {parts.map((part) => (
          <button key={part[0]} class="chip" title={part[2]} onClick={() => clear([part])}>
            <span class="for-readers">Clear the </span>
            <span class="note">{part[1]}</span>
            <span class="name">{part[2]}</span>
            <span aria-hidden="true">×</span>
          </button>
        ))}
        {parts.length > 1 && (
          <button class="small" onClick={() => clear(parts)}>
            Clear all
          </button>
        )}
      </div>
    </div>
  );
}

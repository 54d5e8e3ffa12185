// The bar that stays in sight: the measure, the search, and the line that says what is selected.
import type { Measure } from "../model/run";
import { runOf } from "../model/selection";
import { USUAL_MEASURES } from "../model/sites";
import type { Explorer } from "./explorer";
import { capital } from "./format";
import { Choices, Toggle } from "./parts";
import { SelectionLine } from "./SelectionLine";

function Measures({ explorer: { profile, selection, scope, choose } }: { explorer: Explorer }) {
  // A time takes the place of a measure of the whole heap.
  const chosen = scope.moments.length && !scope.measure.stacks ? "" : selection.measure;
  const runs =
    selection.side === "change" ? [profile.run, profile.earlier] : [runOf(profile, selection.side)];
  const hasAny = ({ name }: Measure) =>
    name === chosen || runs.some((run) => run?.measures.get(name)?.total);
  const usual = USUAL_MEASURES.flatMap((name) => profile.measures.filter((m) => m.name === name));
  const others = profile.measures.filter((measure) => !usual.includes(measure) && hasAny(measure));
  const other = others.some(({ name }) => name === chosen) ? chosen : "";
  return (
    <>
      <Choices
        label="Measure"
        choices={usual.map((measure) => [
          measure.name,
          capital(measure.name),
          `${hasAny(measure) ? "Bytes" : "Nothing was"} ${measure.meaning}`,
          !hasAny(measure),
        ])}
        chosen={chosen}
        onChoose={(measure) => choose({ measure, time: [] })}
      />
      {others.length > 0 && (
        <select
          id="other-measures"
          class={other ? "chosen" : ""}
          aria-label="Other measures"
          value={other}
          onChange={(event) => choose({ measure: event.currentTarget.value, time: [] })}
        >
          <option value="" disabled>
            More…
          </option>
          {others.map(({ name, meaning }) => (
            <option value={name} title={capital(meaning)}>
              {capital(name)}
            </option>
          ))}
        </select>
      )}
    </>
  );
}

export function Controls({ explorer }: { explorer: Explorer }) {
  const { profile, selection, choose } = explorer;
  const sought = profile.isInspected ? "types and holders" : "functions, files, types and holders";
  return (
    <section id="controls" tabIndex={-1} aria-label="Selection">
      <div class="row">
        {profile.earlier && (
          <Choices
            label="Run"
            choices={["change", "old", "new"].map((side) => [side, capital(side)])}
            chosen={selection.side === "change" && selection.time.length ? "new" : selection.side}
            onChoose={(side) => choose({ side, time: [] })}
          />
        )}
        <Measures explorer={explorer} />
        <input
          id="search"
          type="search"
          placeholder={`Search ${sought}`}
          aria-label={`Search ${sought}`}
          value={selection.search}
          onInput={(event) => choose({ search: event.currentTarget.value }, { gesture: "search" })}
        />
        <Toggle
          label="Whole names"
          isOn={selection.showsWholeNames}
          onChange={(showsWholeNames) => choose({ showsWholeNames })}
        />
      </div>
      <SelectionLine explorer={explorer} />
    </section>
  );
}

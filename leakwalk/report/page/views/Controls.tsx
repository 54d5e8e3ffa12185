// The bar that stays in sight: the measure, the search, and the line that says what is selected.
import { USUAL_MEASURES } from "../model/sites";
import type { Explorer } from "./explorer";
import { capital } from "./format";
import { Choices, Toggle } from "./parts";
import { SelectionLine } from "./SelectionLine";

function Measures({ explorer: { profile, selection, choose } }: { explorer: Explorer }) {
  const chosen = selection.time.length ? "" : selection.measure;
  const usual = USUAL_MEASURES.flatMap((name) => profile.measures.filter((m) => m.name === name));
  const others = profile.measures.filter(
    (measure) =>
      !usual.includes(measure) &&
      (measure.total ||
        profile.earlier?.measures.get(measure.name)?.total ||
        measure.name === chosen),
  );
  const other = others.some(({ name }) => name === chosen) ? chosen : "";
  return (
    <>
      <Choices
        label="Measure"
        choices={usual.map(({ name, meaning }) => [name, capital(name), `Bytes ${meaning}`])}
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
            <option value={name}>{`${capital(name)}: ${meaning}`}</option>
          ))}
        </select>
      )}
    </>
  );
}

export function Controls({ explorer }: { explorer: Explorer }) {
  const { profile, selection, choose } = explorer;
  return (
    <section id="controls" aria-label="Selection">
      <div class="row">
        {profile.earlier && (
          <Choices
            label="Run"
            choices={["change", "old", "new"].map((side) => [side, capital(side)])}
            chosen={selection.side}
            onChoose={(side) => choose({ side, time: [] })}
          />
        )}
        <Measures explorer={explorer} />
        <input
          id="search"
          type="search"
          placeholder="Search stacks"
          aria-label="Search the stacks for a function or file"
          value={selection.search}
          onInput={(event) => choose({ search: event.currentTarget.value }, "search")}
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

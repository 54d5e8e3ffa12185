// The places that some blocks went through: as a list, and marked in the source.
import type { Role } from "../model/data";
import { isOfHeap, type Unit } from "../model/run";
import { excerptsOf, type StoryStep } from "../model/stories";
import type { Explorer } from "./explorer";
import { PlaceLink } from "./Places";

const WORDS: Record<Role, string> = {
  allocated: "Allocated",
  pooled: "Its pool is made",
  holder: "Its holder is allocated",
  stored: "Stored",
  taken: "A reference is taken",
  got: "Received",
  given: "Handed over",
  lost: "Lost",
  owed: "Not released",
  freed: "Others are freed",
  released: "Others are released",
  neighbour: "Other fields are let go",
};

const ADVICE = {
  sure: "change this line",
  likely: "likely the line to change",
  ungraded: "look here first",
};

interface Props {
  explorer: Explorer;
  steps: StoryStep[];
  unit: Unit;
}

const wordsOf = ({ role }: StoryStep, unit: Unit) =>
  role === "allocated" && !isOfHeap(unit) ? "Made" : WORDS[role];

const lookOf = ({ role, fix }: StoryStep) =>
  fix ? `fix ${fix}` : ["freed", "released", "neighbour"].includes(role) ? "right" : "";

/** Steps of one role share a number. */
const numberOf = (steps: StoryStep[], { role }: StoryStep) =>
  steps
    .filter((step, at) => step.role !== steps[at - 1]?.role)
    .findIndex((step) => step.role === role) + 1;

export function Steps({ explorer, steps, unit }: Props) {
  const firsts = steps.filter(({ role }, at) => role !== steps[at - 1]?.role);
  return (
    <ol class="steps">
      {firsts.map((first) => {
        const same = steps.filter(({ role }) => role === first.role);
        const fix = same.find(({ fix }) => fix);
        return (
          <li class={lookOf(fix ?? first)} data-step={numberOf(steps, first)}>
            <p>
              {wordsOf(first, unit)} in{" "}
              {same.map(({ frame }, at) => [
                at > 0 && ", ",
                <PlaceLink explorer={explorer} frame={frame} />,
              ])}
              {fix?.fix && <b>: {ADVICE[fix.fix]}</b>}
            </p>
          </li>
        );
      })}
    </ol>
  );
}

export function Source({ explorer, steps, unit }: Props) {
  return (
    <>
      {excerptsOf(explorer.profile.frames, steps).map(({ file, lines }) => (
        <figure class="excerpt">
          <figcaption>{file}</figcaption>
          <pre class="source" tabIndex={0}>
            {lines.map(({ number, text, steps: here }, index) => {
              const Line = here.length ? "mark" : "span";
              const look = here.length ? lookOf(here.find(({ fix }) => fix) ?? here[0]) : "";
              const isApart = index > 0 && lines[index - 1].number < number - 1;
              return (
                <>
                  <Line
                    class={`line ${look}${isApart ? " apart" : ""}`}
                    data-line={number}
                  >{`${text}\n`}</Line>
                  {here.map((step) => (
                    <span class={`remark ${lookOf(step)}`} data-step={numberOf(steps, step)}>
                      {wordsOf(step, unit)} here{step.fix && `: ${ADVICE[step.fix]}`}
                    </span>
                  ))}
                </>
              );
            })}
          </pre>
        </figure>
      ))}
    </>
  );
}

// The summary's verdict. Each finding opens into its story, and leads to its blocks.
import { useState } from "preact/hooks";
import type { Finding } from "../model/data";
import { HEAP } from "../model/run";
import { runOf } from "../model/selection";
import type { Story } from "../model/stories";
import type { Explorer } from "./explorer";
import { capital, counted, roundBytes, signed } from "./format";
import { changeClass } from "./parts";
import { NoSource, Sentence } from "./Places";
import { Source, Steps } from "./Story";

const KINDS: Record<Finding["kind"], [word: string, meaning: string]> = {
  lost: ["Lost", "The loss is certain: no root leads to these blocks, so they can never be freed"],
  growing: ["Growing", "Strong evidence of a leak: it kept growing under steady work"],
  "piled-up": ["Piled up", "Only a fact: it grew until the work ended, as a job's own data does"],
  pinned: ["Pinned", "Free memory that the allocator cannot give back"],
  unexplained: ["Unexplained", "Memory that is in nothing that is counted"],
  held: ["Held", "Only a fact: a healthy process holds memory too"],
};

const unitOf = ({ finding, run }: Story) => run.measures.get(finding.measure ?? "") ?? HEAP;

function Amount({ story }: { story: Story }) {
  const { finding, change, before } = story;
  const unit = unitOf(story);
  const spell = (amount: number) =>
    unit.hasBytes ? roundBytes(amount) : counted(amount, unit.item);
  const gain = finding.amount - (before ?? finding.amount);
  return (
    <p class="amount number">
      {change === "gone" && <span class="note">was </span>}
      <b>{spell(finding.amount)}</b>{" "}
      {gain !== 0 && <span class={changeClass(true, gain)}>{signed(gain, spell)}</span>}
    </p>
  );
}

function Row({ explorer, story, isFirst }: { explorer: Explorer; story: Story; isFirst: boolean }) {
  const { profile, selection, choose } = explorer;
  const { finding, run, steps, change } = story;
  const [isOpen, setOpen] = useState(isFirst);
  const [word, meaning] = KINDS[finding.kind];
  const told = { explorer, steps, unit: unitOf(story) };
  const hasSource = steps.some(({ frame }) => profile.frames[frame].source);
  const side = change === "same" ? "new" : selection.side;

  return (
    <li class={`finding ${finding.kind} ${change ?? ""}`}>
      <div class="summary">
        <button
          class="opener"
          aria-expanded={isOpen}
          aria-label={`The story of ${story.number ? `finding ${story.number}` : "a finding that is gone"}`}
          onClick={() => setOpen(!isOpen)}
        >
          {story.number}
        </button>
        <p class="badges">
          {change && <span class={`badge change ${change}`}>{capital(change)}</span>}
          <span class="badge kind" title={meaning}>
            {word}
          </span>
        </p>
        <p class="sentence">
          <Sentence explorer={explorer} text={finding.sentence} run={run} />
        </p>
        <Amount story={story} />
        {story.selection && (
          <button
            class="small"
            aria-label={`Show ${finding.sentence}`}
            onClick={() =>
              choose(
                { ...story.selection, side },
                { section: profile.isInspected ? "holders" : "sites" },
              )
            }
          >
            Show
          </button>
        )}
      </div>
      {isOpen && (
        <div class={`story${hasSource ? " with-source" : ""}`}>
          <div>
            {steps.length > 1 && <Steps {...told} />}
            {finding.details.map((detail) => (
              <p class="detail">
                <Sentence explorer={explorer} text={detail} run={run} />
              </p>
            ))}
            {story === explorer.stories.find((other) => other.finding.kind === finding.kind) && (
              <p class="note meaning">{meaning}.</p>
            )}
            {steps.length > 0 && !hasSource && <NoSource profile={profile} />}
          </div>
          {hasSource && (
            <div>
              <Source {...told} />
            </div>
          )}
        </div>
      )}
    </li>
  );
}

export function Findings({ explorer }: { explorer: Explorer }) {
  const { profile, selection, stories } = explorer;
  const { remarks } = runOf(profile, selection.side).data;
  const whose = selection.side === "old" ? "Of the old run. " : "Of the new run. ";
  const isChange = selection.side === "change";
  return (
    <section id="findings" class={stories.length ? "" : "none"} tabIndex={-1} aria-label="Findings">
      {stories.length > 0 && (
        <ol>
          {stories.map((story, index) => (
            <Row
              key={`${selection.side} ${index}`}
              explorer={explorer}
              story={story}
              isFirst={!index || profile.isInspected}
            />
          ))}
        </ol>
      )}
      {(remarks.length > 0 || profile.earlier) && (
        <p class="note remarks">
          {profile.earlier &&
            (isChange ? "The words and amounts are the new run's, but for what is gone. " : whose)}
          {remarks.join(" ")}
        </p>
      )}
    </section>
  );
}

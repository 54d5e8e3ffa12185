// One site: its clues, its source, its stacks, and how its blocks were used.
import { useMemo, useState } from "preact/hooks";
import type { Frame, Step } from "../model/data";
import { isOfHeap } from "../model/run";
import type { SiteFacts, SiteStack } from "../model/sites";
import { stepsOf } from "../model/stories";
import type { Explorer } from "./explorer";
import { amountText, counted, exact, inWords, meaningOf, siteWord } from "./format";
import { CopyButton, FrameName, TypeName } from "./parts";
import { Clues } from "./Places";
import { SiteUse } from "./SiteUse";
import { Source } from "./Story";

const STACKS_AT_ONCE = 5;
const MOST_TYPES = 4;
const MOST_FRAMES = 14;

interface Props {
  explorer: Explorer;
  facts: SiteFacts;
}

/** A run of library frames is one row, and a deep stack is cut, until the reader asks for all. */
function Frames({ explorer, frames }: { explorer: Explorer; frames: number[] }) {
  const [isWhole, setWhole] = useState(false);
  const isLibrary = (depth: number) =>
    depth > 0 && explorer.profile.frames[frames[depth]]?.isLibrary;
  const depths = [...frames.keys()];
  const shown = isWhole
    ? depths
    : depths.filter((depth) => !isLibrary(depth) || !isLibrary(depth + 1)).slice(0, MOST_FRAMES);
  return (
    <ol>
      {shown.map((depth, row) => (
        <li
          class={`${isLibrary(depth) ? "library" : ""}${depth > (shown[row - 1] ?? 0) + 1 ? " after-gap" : ""}`}
        >
          <FrameName explorer={explorer} frame={frames[depth]} />
        </li>
      ))}
      {shown.length < frames.length && (
        <li>
          <button class="link" onClick={() => setWhole(true)}>
            Show all {frames.length} frames
          </button>
        </li>
      )}
    </ol>
  );
}

/** As listings have it or, if it is all Python's, as a traceback does. */
function stackText(frames: Frame[]): string[] {
  if (frames.every(({ language, place }) => language === "Python" && place?.includes(":")))
    return frames
      .toReversed()
      .map(({ name, place }) => `  ${place?.replace(/(.*):/, 'File "$1", line ')}, in ${name}`);
  return frames.map(({ label }, depth) => `  ${depth ? "by" : "at"} ${label}`);
}

function Stack(props: {
  explorer: Explorer;
  stack: SiteStack;
  other?: SiteStack;
  isFirst: boolean;
}) {
  const { explorer, stack } = props;
  const { profile, scope } = explorer;
  const [isOpen, setOpen] = useState(props.isFirst);
  const framesOf = (node = 0) => profile.stacks.lineage(node).map((n) => profile.stacks.frames[n]);
  const [frames, others] = [framesOf(stack.node), framesOf(props.other?.node)];
  const telling =
    props.other && frames.find((frame, depth) => depth > 0 && frame !== others[depth]);
  const amount = amountText(scope, stack.bytes, scope.amounts.blocks && stack.blocks);
  const lines = () => [amount, ...stackText(frames.map((frame) => profile.frames[frame]))];
  return (
    <details class="stack" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{amount}</b>
        {telling && (
          <>
            <span class="note"> through </span>
            <FrameName explorer={explorer} frame={telling} />
          </>
        )}
      </summary>
      {isOpen && (
        <>
          <Frames explorer={explorer} frames={frames} />
          <CopyButton what={profile.isInspected ? "path" : "stack"} lines={lines} />
        </>
      )}
    </details>
  );
}

function Stacks({ explorer, facts }: Props) {
  const [most, setMost] = useState(STACKS_AT_ONCE);
  const { largest, count } = useMemo(() => facts.stacks(most), [facts, most]);
  return (
    <div id="stacks">
      <h4>{counted(count, explorer.profile.isInspected ? "path" : "stack")}</h4>
      {largest.map((stack, index) => (
        <Stack
          key={`${stack.node} ${!index}`}
          explorer={explorer}
          stack={stack}
          other={largest[index ? 0 : 1]}
          isFirst={!index}
        />
      ))}
      {count > most && (
        <button class="small more" onClick={() => setMost(most + 4 * STACKS_AT_ONCE)}>
          Show more of the other {exact(count - most)}
        </button>
      )}
    </div>
  );
}

function AtTheWalk({ explorer, facts }: Props) {
  const { clues, stores } = facts;
  const { types } = explorer.profile.data;
  const typed = facts.types.filter(({ key }) => key).slice(0, MOST_TYPES);
  if (!typed.length && !clues.length && !stores.length) return null;
  return (
    <div id="at-walk">
      <h4>
        Its selected blocks{explorer.scope.earlier && " in the new run"}
        {explorer.profile.isInspected ? "" : ", at the walk"}
      </h4>
      {typed.map((part) => (
        <p class="site-type">
          <span class="name">
            <TypeName type={types[part.key]} />
          </span>
          <span class="note number">{inWords(part)}</span>
        </p>
      ))}
      <Clues explorer={explorer} clues={clues} stores={stores} />
    </div>
  );
}

export function SiteDetails({ explorer, facts }: Props) {
  const { profile, selection, scope, sites, choose } = explorer;
  const { site, clues, stores } = facts;
  const first: Step[] = [
    { role: "allocated", frame: site },
    ...stores.slice(0, 1).map(({ key }): Step => ({ role: "stored", frame: key })),
  ];
  const steps = stepsOf(profile, first, clues.slice(0, 1));

  return (
    <div id="site" role="group" aria-labelledby="site-title" tabIndex={0}>
      <div class="row">
        <h3 id="site-title">
          <FrameName explorer={explorer} frame={site} isWhole />
        </h3>
        {facts.types.length > 0 && (
          <button class="small" onClick={() => choose({ site }, { section: "holders" })}>
            Show its holders
          </button>
        )}
      </div>
      <p>
        <b>{amountText(scope, sites.bytes[site], sites.columns.get("blocks")?.[site])}</b>{" "}
        {meaningOf(scope)}.{" "}
        {!selection.site && (
          <span class="note">It is the largest {siteWord(profile)}. Choose a row for another.</span>
        )}
      </p>
      <div class="columns">
        {steps.some(({ frame }) => profile.frames[frame].source) && (
          <div class="wide">
            <Source explorer={explorer} steps={steps} unit={scope.measure} />
          </div>
        )}
        <div>
          <AtTheWalk explorer={explorer} facts={facts} />
          <Stacks explorer={explorer} facts={facts} />
        </div>
        {facts.use && isOfHeap(scope.measure) && <SiteUse run={scope.run} use={facts.use} />}
      </div>
    </div>
  );
}

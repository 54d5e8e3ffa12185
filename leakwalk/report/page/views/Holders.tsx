// What holds the selected blocks: the tree of retained sizes, and the chains.
import { useMemo } from "preact/hooks";
import { holdingOf, retainedByAll } from "../model/holding";
import { WALK, type Walk } from "../model/run";
import { firstSelection } from "../model/selection";
import { Chains } from "./Chains";
import type { Explorer } from "./explorer";
import { exact } from "./format";
import { HolderTree } from "./HolderTree";
import { Section } from "./parts";

function Walked({ explorer, walk }: { explorer: Explorer; walk: Walk }) {
  const { profile, selection, scope, choose } = explorer;
  const ofAll = useMemo(() => retainedByAll(profile, walk), [walk]);
  const holding = useMemo(
    () => ({ ...holdingOf(profile, walk, scope, selection), whole: ofAll }),
    [scope],
  );
  const [selected, whole] = [holding.selected.bytes[0], holding.whole.bytes[0]];
  const which = selection.time.length === 2 ? "stacks that grew" : "selected stacks";
  const account = !walk.hasGraph
    ? `The file is from an earlier leakwalk, and has chains for only ${exact(whole)} B of them.`
    : selected < whole &&
      `${exact(selected)} B are of the ${which}, and the other ${exact(whole - selected)} B are left out.`;
  const { time, search, path, site, holder } = firstSelection(profile);

  return (
    <Section
      id="holders"
      title="Holders"
      note={`${exact(walk.hasGraph ? whole : walk.heapBytes)} B were live at the walk, ${walk.moment}. ${account || ""}`}
      tools={
        selected < whole &&
        profile.measures.some(({ name }) => name === WALK) && (
          <button
            class="small"
            onClick={() => choose({ measure: WALK, time, search, path, site, holder })}
          >
            Show all
          </button>
        )
      }
    >
      <div class={walk.hasGraph ? "pair" : ""}>
        {walk.hasGraph && <HolderTree explorer={explorer} holding={holding} />}
        <Chains explorer={explorer} holding={holding} />
      </div>
    </Section>
  );
}

export function Holders({ explorer }: { explorer: Explorer }) {
  const { run, unit } = explorer.scope;
  if (run.walk && unit.item === "block") return <Walked explorer={explorer} walk={run.walk} />;
  const reason = run.walk
    ? `Only blocks of the heap have holders, and ${unit.item}s do not.`
    : run.data.whyNoWalk
      ? `The heap was not walked, because ${run.data.whyNoWalk}.`
      : "The heap was not walked. That needs a run with its leak check on, or with --why.";
  return (
    <Section id="holders" title="Holders">
      <p class="empty">{reason}</p>
    </Section>
  );
}

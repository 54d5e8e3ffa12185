// What holds the selected blocks: the tree of retained sizes, their types, and the chains.
import type { Holding } from "../model/holding";
import { NOTHING_CHOSEN } from "../model/selection";
import { Chains } from "./Chains";
import type { Explorer } from "./explorer";
import { exact } from "./format";
import { HolderTree } from "./HolderTree";
import { Section } from "./parts";
import { Types } from "./Types";

function accountOf({ scope: { moments, measure } }: Explorer, { walk, selected, whole }: Holding) {
  const [part, all] = [selected.bytes[0], whole.bytes[0]];
  if (!walk.hasGraph)
    return `The file is from an earlier leakwalk, and has chains for only ${exact(all)} B of them.`;
  const which = moments.length === 2 ? "of the stacks that grew" : "selected";
  const isOfLeaks = measure.lots && !measure.isOfWalk && !moments.length;
  const later = isOfLeaks
    ? " A stack that had none of that kind by then is here with all its blocks."
    : "";
  return part < all
    ? `${exact(part)} B are ${which}, and the other ${exact(all - part)} B are left out.${later}`
    : "";
}

function Walked({ explorer, holding }: { explorer: Explorer; holding: Holding }) {
  const { profile, scope, choose } = explorer;
  const { walk, selected, whole, before } = holding;
  const bytes = exact(walk.hasGraph ? whole.bytes[0] : walk.heapBytes);
  const when = profile.isInspected ? "" : ` at the walk, ${walk.moment}`;
  const hasTypes = holding.types.some(({ key }) => key);
  const hasAny = selected.blocks[0] || before?.blocks[0];

  return (
    <Section
      id="holders"
      title={hasTypes ? "Holders and types" : "Holders"}
      note={`${scope.earlier ? "In the new run, " : ""}${bytes} B were live${when}. ${accountOf(explorer, holding)}`}
      tools={
        selected.bytes[0] < whole.bytes[0] &&
        profile.walkMeasure && (
          <button
            class="small"
            onClick={() => choose({ ...NOTHING_CHOSEN, measure: profile.walkMeasure })}
          >
            Show all
          </button>
        )
      }
    >
      {!hasAny && <p class="empty">None of the selected blocks was live at the walk.</p>}
      {!!hasAny && walk.hasGraph && (
        <div class={hasTypes ? "pair" : ""}>
          <HolderTree explorer={explorer} holding={holding} />
          {hasTypes && <Types explorer={explorer} holding={holding} />}
        </div>
      )}
      <Chains explorer={explorer} holding={holding} />
    </Section>
  );
}

export function Holders({ explorer }: { explorer: Explorer }) {
  const { run, measure } = explorer.scope;
  if (explorer.holding) return <Walked explorer={explorer} holding={explorer.holding} />;
  const reason = run.walk
    ? `Only blocks of the heap have holders, and ${measure.item}s do not.`
    : run.data.whyNoWalk
      ? `The heap was not walked, because ${run.data.whyNoWalk}.`
      : "The heap was not walked. That needs a run with its leak check on, or with --why.";
  return (
    <Section id="holders" title="Holders">
      <p class="empty">{reason}</p>
    </Section>
  );
}

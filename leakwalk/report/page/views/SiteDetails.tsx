// One site: its clues, its source, how its blocks were used, and its stacks.
import { useMemo, useState } from "preact/hooks";
import type { Frame } from "../model/data";
import { type SiteColumns, type SiteStack, stacksOfSite } from "../model/sites";
import { type Explorer, goTo } from "./explorer";
import { amountText, counted, exact, meaningOf } from "./format";
import { Clues, CopyButton, FrameName } from "./parts";
import { SiteUse } from "./SiteUse";

const STACKS_AT_ONCE = 5;

function Source({ file, first, line, lines }: NonNullable<Frame["source"]>) {
  return (
    <>
      <h4>
        Source <span class="note">{file}</span>
      </h4>
      <pre class="source" tabIndex={0}>
        {lines.map((text, index) => {
          const Line = first + index === line ? "mark" : "span";
          return <Line data-line={first + index}>{`${text}\n`}</Line>;
        })}
      </pre>
    </>
  );
}

function Stack(props: {
  explorer: Explorer;
  stack: SiteStack;
  other?: SiteStack;
  isOpen: boolean;
}) {
  const { explorer, stack } = props;
  const { profile, scope } = explorer;
  const framesOf = (node = 0) => profile.stacks.lineage(node).map((n) => profile.stacks.frames[n]);
  const [frames, others] = [framesOf(stack.node), framesOf(props.other?.node)];
  const telling = frames.find((frame, depth) => depth > 0 && frame !== others[depth]);
  const amount = amountText(scope, stack.bytes, scope.amounts.blocks && stack.blocks);
  const lines = () => [
    amount,
    ...frames.map((frame, depth) => `  ${depth ? "by" : "at"} ${profile.frames[frame].label}`),
  ];
  return (
    <details class="stack" open={props.isOpen}>
      <summary>
        <b>{amount}</b>
        {telling && (
          <>
            {" through "}
            <FrameName explorer={explorer} frame={telling} />
          </>
        )}
      </summary>
      <ol>
        {frames.map((frame) => (
          <li class={profile.frames[frame].isLibrary ? "library" : ""}>
            <FrameName explorer={explorer} frame={frame} />
          </li>
        ))}
      </ol>
      <CopyButton what="stack" lines={lines} />
    </details>
  );
}

export function SiteDetails(props: { explorer: Explorer; columns: SiteColumns; site: number }) {
  const { explorer, columns, site } = props;
  const { profile, selection, scope, choose } = explorer;
  const [most, setMost] = useState(STACKS_AT_ONCE);
  const { largest, count } = useMemo(() => stacksOfSite(profile, scope, site, most), [scope, most]);
  const { source } = profile.frames[site];
  const isOfHeap = scope.unit.item === "block";

  function showHolders() {
    choose({ site, holder: 0 });
    goTo("holders");
  }
  return (
    <div id="site" class="panel details" role="group" aria-label="The site" tabIndex={0}>
      {!selection.site && <p class="note">The largest site. Choose a row for another.</p>}
      <h3>
        <FrameName explorer={explorer} frame={site} isWhole />
      </h3>
      <div class="row">
        <p>
          <b>
            {amountText(scope, columns.get("bytes")?.[site] ?? 0, columns.get("blocks")?.[site])}
          </b>{" "}
          {meaningOf(scope, selection)}
        </p>
        {isOfHeap && scope.run.walk && (
          <button class="small" onClick={showHolders}>
            Show its holders
          </button>
        )}
      </div>
      {isOfHeap && <Clues clues={scope.run.cluesOf(site)} />}
      {source && <Source {...source} />}
      {isOfHeap && <SiteUse explorer={explorer} site={site} />}
      <h4>{counted(count, "stack")}</h4>
      {largest.map((stack, index) => (
        <Stack
          key={stack.node}
          explorer={explorer}
          stack={stack}
          other={largest[index ? 0 : 1]}
          isOpen={!index}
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

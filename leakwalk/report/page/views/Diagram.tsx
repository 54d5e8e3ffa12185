// A chain or a cycle as boxes and arrows, from the top down. A box's site can be chosen.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Chain, Cycle, Link } from "../model/data";
import type { Explorer } from "./explorer";
import { counted } from "./format";
import { FrameName } from "./parts";

const ENDS_SHOWN = 3; // Of a long chain.

export const Key = () => (
  <ul class="key" aria-label="Key">
    <li>
      <span class="box root" /> root
    </li>
    <li>
      <span class="box" /> on the way
    </li>
    <li>
      <span class="box held" /> held
    </li>
    <li>
      <span class="box lost" /> lost
    </li>
    <li>
      <span class="arrow" /> pointer
    </li>
    <li>
      <span class="arrow inside" /> interior pointer
    </li>
  </ul>
);

function Arrow({ from, to }: { from?: Link; to: Link }) {
  return (
    <div class={`arrow${to.isHeldInside ? " inside" : ""}`}>
      {from?.onward && <code class="field">{from.onward}</code>}
      {to.isHeldInside && <span class="for-readers">by an interior pointer: </span>}
      {to.storedIn && <span class="stored">stored in {to.storedIn}</span>}
    </div>
  );
}

function Box({ explorer, link, look }: { explorer: Explorer; link: Link; look: string }) {
  const { selection, choose } = explorer;
  return (
    <button
      class={`box ${look}`}
      onClick={() =>
        choose({
          site: link.site,
          showsWrappers: false,
          path: selection.showsWrappers ? [] : selection.path,
        })
      }
    >
      <span class="what">
        {link.isAside && <span class="note">among </span>}
        <b>{link.amount}</b> {link.type && <code title={link.type}>{link.type}</code>}
      </span>
      <span class="what">
        <span class="note">from </span>
        <FrameName explorer={explorer} frame={link.site} />
        {link.otherSites > 0 && ` and ${counted(link.otherSites, "other line")}`}
        {link.between && <span class="note">, linked by {link.between}</span>}
      </span>
    </button>
  );
}

/** Each link with the arrow that leads to it. Those that are aside are no step on the way. */
function Links(props: {
  explorer: Explorer;
  links: Link[];
  hasStart: boolean;
  look: (link: Link) => string;
}) {
  const { explorer, links } = props;
  const [isWhole, setWhole] = useState(false);
  const hidden = isWhole || links.length <= 2 * ENDS_SHOWN + 1 ? 0 : links.length - 2 * ENDS_SHOWN;
  const steps: ComponentChildren[] = links.map((link, index) => {
    if (index >= ENDS_SHOWN && index < ENDS_SHOWN + hidden)
      return (
        index === ENDS_SHOWN && (
          <>
            <div class="arrow" />
            <button class="small" onClick={() => setWhole(true)}>
              Show {hidden} more links
            </button>
          </>
        )
      );
    const from = links.findLast((other, at) => at < index && !other.isAside);
    return (
      <>
        {!link.isAside && (from || props.hasStart) && <Arrow from={from} to={link} />}
        <Box explorer={explorer} link={link} look={link.isAside ? "aside" : props.look(link)} />
      </>
    );
  });
  return <>{steps}</>;
}

export function ChainDiagram({ explorer, chain }: { explorer: Explorer; chain: Chain }) {
  const look = (link: Link) => (chain.isLost ? "lost" : link === chain.links.at(-1) ? "held" : "");
  return (
    <div class="diagram">
      {chain.root && (
        <div class="box root">
          <span class="what">
            <b>{chain.root}</b>{" "}
            {chain.rootType && <code title={chain.rootType}>{chain.rootType}</code>}
          </span>
        </div>
      )}
      <Links explorer={explorer} links={chain.links} hasStart={!!chain.root} look={look} />
    </div>
  );
}

export function CycleDiagram({ explorer, cycle }: { explorer: Explorer; cycle: Cycle }) {
  const [first, last] = [cycle.links[0], cycle.links[cycle.links.length - 1]];
  return (
    <div class="diagram loop">
      <Links explorer={explorer} links={cycle.links} hasStart={false} look={() => "lost"} />
      <p class="back">
        {last.onward && <code class="field">{last.onward}</code>}
        {cycle.more > 0 && `${counted(cycle.more, "more block")}, and `}back to the first
        {first.storedIn && <span class="stored">, stored in {first.storedIn}</span>}
      </p>
    </div>
  );
}

// The chains and lost cycles of the selected blocks, largest first, and a sum of all the others.
import { useState } from "preact/hooks";
import type { Cycle } from "../model/data";
import type { Amount, Holding } from "../model/holding";
import { ChainDiagram, CycleDiagram, Key } from "./Diagram";
import type { Explorer } from "./explorer";
import { counted, exact } from "./format";
import { Clues, CopyButton } from "./parts";

const AT_ONCE = 5;

const inWords = ({ bytes, blocks }: Amount) => `${exact(bytes)} B in ${counted(blocks, "block")}`;

function ChainCard({ explorer, part }: { explorer: Explorer; part: Holding["chains"][0] }) {
  const { chain } = part;
  return (
    <li class="chain">
      <div class="row">
        <p>
          <b>{inWords(part)}</b>{" "}
          {part.bytes < chain.bytes && <span class="note">(of {exact(chain.bytes)} B) </span>}
          {chain.verdict}
        </p>
        <CopyButton what="chain" lines={() => chain.text} />
      </div>
      <ChainDiagram explorer={explorer} chain={chain} />
      <Clues clues={chain.clues} />
    </li>
  );
}

function CycleCard({ explorer, cycle }: { explorer: Explorer; cycle: Cycle }) {
  return (
    <li class="cycle">
      <div class="row">
        <p>
          <b>{counted(cycle.count, "lost cycle")}</b> with {inWords(cycle)}
        </p>
        <CopyButton what="cycle" lines={() => cycle.text} />
      </div>
      <CycleDiagram explorer={explorer} cycle={cycle} />
    </li>
  );
}

export function Chains({ explorer, holding }: { explorer: Explorer; holding: Holding }) {
  const [most, setMost] = useState(AT_ONCE);
  const { chains, cycles, undrawn } = holding;
  const others = chains.slice(most);
  const rest = others.reduce(
    (sum, { bytes, blocks }) => ({ bytes: sum.bytes + bytes, blocks: sum.blocks + blocks }),
    { bytes: 0, blocks: 0 },
  );
  return (
    <div id="chains" class="panel details" role="group" aria-label="Chains" tabIndex={0}>
      <Key />
      <ul>
        {cycles.slice(0, most).map((cycle) => (
          <CycleCard key={cycle} explorer={explorer} cycle={cycle} />
        ))}
        {chains.slice(0, most).map((part) => (
          <ChainCard key={part.chain} explorer={explorer} part={part} />
        ))}
      </ul>
      {others.length > 0 && (
        <p class="rest">
          <b>{inWords(rest)}</b> on {counted(others.length, "smaller chain")}.
        </p>
      )}
      {undrawn.blocks > 0 && (
        <p class="rest">
          <b>{inWords(undrawn)}</b> on chains that the page leaves out. The tree has these too.
        </p>
      )}
      {Math.max(chains.length, cycles.length) > most && (
        <button class="small more" onClick={() => setMost(most + 2 * AT_ONCE)}>
          Show more chains
        </button>
      )}
    </div>
  );
}

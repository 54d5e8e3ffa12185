// The chains and lost cycles of the selected blocks, largest first, and a sum of all the others.
import { useMemo, useState } from "preact/hooks";
import { chainDrawing, cycleDrawing } from "../model/drawing";
import type { Holding } from "../model/holding";
import { Diagram, drawingText, Key } from "./Diagram";
import type { Explorer } from "./explorer";
import { counted, exact, inWords } from "./format";
import { CopyButton } from "./parts";
import { Clues, clueText, storeText } from "./Places";

const AT_ONCE = 6;

function ChainCard({ explorer, part }: { explorer: Explorer; part: Holding["chains"][0] }) {
  const { profile } = explorer;
  const { chain } = part;
  const drawing = useMemo(() => chainDrawing(part), [part]);
  const { clues, stores } = drawing;
  const share = drawing.isWhole ? "" : `(of ${exact(chain.bytes)} B) `;
  const lines = () => [
    `${inWords(part)} ${share}${chain.verdict}`,
    ...drawingText(profile, drawing),
    ...clues.map((clue) => clueText(profile, clue)),
    ...stores.map((store) => storeText(profile, store)),
  ];
  return (
    <li class="chain">
      <div class="row">
        <p>
          <b>{inWords(part)}</b> <span class="note">{share}</span>
          {chain.verdict}
        </p>
        <CopyButton what="chain" lines={lines} />
      </div>
      <Diagram explorer={explorer} drawing={drawing} />
      <Clues explorer={explorer} clues={clues} stores={stores} />
    </li>
  );
}

function CycleCard({ explorer, part }: { explorer: Explorer; part: Holding["cycles"][0] }) {
  const { cycle } = part;
  const drawing = cycleDrawing(part);
  const cycles = counted(cycle.count, "lost cycle");
  const rest = drawing.isWhole
    ? `hang on ${cycles}`
    : `are among the ${exact(cycle.bytes)} B that hang on ${cycles}`;
  return (
    <li class="cycle">
      <div class="row">
        <p>
          <b>{inWords(part)}</b> {rest}
        </p>
        <CopyButton
          what="cycle"
          lines={() => [`${inWords(part)} ${rest}`, ...drawingText(explorer.profile, drawing)]}
        />
      </div>
      <Diagram explorer={explorer} drawing={drawing} />
    </li>
  );
}

export function Chains({ explorer, holding }: { explorer: Explorer; holding: Holding }) {
  const [more, setMore] = useState({ holding, most: AT_ONCE });
  const most = more.holding === holding ? more.most : AT_ONCE;
  const { chains, cycles, undrawn } = holding;
  const others = chains.slice(most);
  const rest = others.reduce(
    (sum, { bytes, blocks }) => ({ bytes: sum.bytes + bytes, blocks: sum.blocks + blocks }),
    { bytes: 0, blocks: 0 },
  );
  if (!chains.length && !undrawn.blocks) return null;
  return (
    <div id="chains" role="group" aria-labelledby="chains-title">
      <div class="heading">
        <h3 id="chains-title">{explorer.scope.earlier ? "Chains of the new run" : "Chains"}</h3>
        <Key />
      </div>
      <ul class="cards">
        {cycles.slice(0, most).map((part) => (
          <CycleCard key={part.cycle} explorer={explorer} part={part} />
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
        <button class="small more" onClick={() => setMore({ holding, most: most + 2 * AT_ONCE })}>
          Show more chains
        </button>
      )}
    </div>
  );
}

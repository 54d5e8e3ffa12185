// A chain or a cycle as boxes and arrows, with only what is true of its selected blocks.
import type { Link } from "./data";
import type { Evidence, Holding } from "./holding";

export interface Arrow {
  field: string | null;
  storedIn: string | null;
  isInterior: boolean;
}

export interface Box extends Omit<Link, "amount"> {
  amount: string | null;
  arrow?: Arrow; // That leads to it.
  look: "" | "aside" | "held" | "lost";
}

export interface Drawing {
  isWhole: boolean; // All its blocks are selected.
  root?: { label: string; type: string | null };
  boxes: Box[];
  back?: Arrow & { more: number }; // Of a cycle: to the first box, after so many more blocks.
}

function arrowTo(link: Link, from: Link | undefined, isWhole: boolean): Arrow {
  return {
    field: from?.onward ?? null,
    storedIn: isWhole ? link.storedIn : null,
    isInterior: link.isHeldInside,
  };
}

/** The amounts and the stores of links are of the whole. Those that are aside are no step. */
function boxesOf(
  links: Link[],
  hasStart: boolean,
  isWhole: boolean,
  look: (link: Link) => Box["look"],
) {
  return links.map((link, index): Box => {
    const from = links.findLast((other, at) => at < index && !other.isAside);
    return {
      ...link,
      amount: isWhole ? link.amount : null,
      otherSites: isWhole ? link.otherSites : 0,
      arrow: !link.isAside && (from || hasStart) ? arrowTo(link, from, isWhole) : undefined,
      look: link.isAside ? "aside" : look(link),
    };
  });
}

export function chainDrawing({
  chain,
  blocks,
  evidence,
}: Holding["chains"][0]): Drawing & Evidence {
  const isWhole = blocks === chain.blocks;
  const held = chain.links.findLast(({ isAside }) => !isAside);
  const look = (link: Link) => (chain.isLost ? "lost" : link === held ? "held" : "");
  return {
    isWhole,
    root: chain.root ? { label: chain.root, type: chain.rootType } : undefined,
    boxes: boxesOf(chain.links, !!chain.root, isWhole, look),
    ...(isWhole ? { clues: chain.clues, stores: [] } : evidence()),
  };
}

export function cycleDrawing({ cycle, blocks }: Holding["cycles"][0]): Drawing {
  const { links, more } = cycle;
  const isWhole = blocks === cycle.blocks;
  return {
    isWhole,
    boxes: boxesOf(links, false, isWhole, () => "lost"),
    back: { ...arrowTo(links[0], links.at(-1), isWhole), more },
  };
}

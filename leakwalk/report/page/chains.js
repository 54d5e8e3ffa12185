// The retention chains, each drawn from its root to the blocks that it holds.
/* exported drawChains */

/** @param {Chain} chain */
function chainBoxes(chain) {
  const start = chain.root
    ? element("div", "box root", element("b", "", chain.root))
    : element("div", "box lost", element("b", "", chain.verdict));
  if (chain.kind === "possible") start.append("possibly lost");
  return [
    start,
    ...chain.links.flatMap((link, index) => {
      const offset = chain.links[index - 1]?.offset;
      const notes = [offset === undefined ? "" : `+${offset}`, link.isHeldInside ? "interior" : ""];
      return [
        element("div", link.isAside ? "arrow aside" : "arrow", notes.join(" ").trim()),
        element("div", "box", element("b", "", link.amount), link.origin),
      ];
    }),
  ];
}

/** @param {Profile} profile */
function drawChains({ chains, walkedAt }) {
  const box = byId("chains");
  const sorted = [...chains].sort((first, second) => second.bytes - first.bytes);
  if (walkedAt) byId("why").append(`, ${walkedAt}`);
  if (!chains.length) box.append(walkedAt ? "Nothing was live." : "The run made no walk.");
  for (const chain of sorted) {
    const row = element("div", "chain", ...chainBoxes(chain));
    row.style.setProperty("--share", `${(100 * chain.bytes) / (sorted[0].bytes || 1)}%`);
    box.append(row);
  }
}

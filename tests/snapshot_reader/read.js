// read.js SNAPSHOT RESULT: reads a heap snapshot with memlab, and writes its nodes as JSON, each with
// the size that memlab finds it to retain.
"use strict";

const { writeFileSync } = require("node:fs");
const { TraceFinder, utils } = require("@memlab/core");

/** @param {import("@memlab/core").IHeapNode} node */
function describe(node) {
  return {
    id: node.id,
    name: node.name,
    size: node.self_size,
    retained: node.retainedSize,
    trace: node.trace_node_id,
    edges: node.references.map((edge) => [edge.type, edge.name_or_index, edge.toNode.nodeIndex]),
  };
}

utils.getSnapshotFromFile(process.argv[2], {}).then((snapshot) => {
  /** @type {ReturnType<typeof describe>[]} */
  const nodes = [];

  new TraceFinder().calculateAllNodesRetainedSizes(snapshot);
  snapshot.nodes.forEach((node) => void nodes.push(describe(node)));
  writeFileSync(process.argv[3], JSON.stringify(nodes));
});

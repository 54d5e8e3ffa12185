/* What holds the blocks of a finding, and what tracking has noted of them. */
#pragma once

#include "core/graph/graph.h"
#include "core/verdict/finding.h"

static inline bool finding_can_have_holders(const Finding *finding)
{
    return finding->resource == RESOURCE_HEAP &&
           (finding->kind == FINDING_GROWING || finding->kind == FINDING_PILED_UP);
}

/* Fills in the holders and the clues of each Finding whose blocks are mostly in the graph. It
 * follows only some of them, so it costs far less than `why`: O(blocks), at a few nanoseconds each.
 */
void findings_add_holders(Array *findings, const Graph *graph);

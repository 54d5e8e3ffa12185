/* What holds the blocks of a finding, and what tracking has noted of them. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"
#include "core/verdict/finding.h"

static inline bool finding_can_have_holders(const Finding *finding)
{
    return finding->resource == RESOURCE_HEAP &&
           (finding->kind == FINDING_GROWING || finding->kind == FINDING_PILED_UP);
}

/* Fills in the holders and the clues of each Finding that has more than that part of its bytes in
 * the graph. It follows only some of them, so it costs far less than `why`: O(blocks), at a few
 * nanoseconds each.
 */
void findings_add_holders(Array *findings, const Graph *graph, unsigned least_part);

/* What a stack must have for its holder to stand for the finding's. */
Long finding_least_main_stack(const Finding *finding);

/* Both take an Array of HolderNote. The first fills in each Finding that has no holders, from the
 * latest note on one of its stacks. The second adds a note for each that has. Clues have amounts,
 * which are worth keeping only from a walk near the end. */
void findings_recall_holders(Array *findings, const Array *notes);
void findings_note_holders(const Array *findings, Array *notes, bool with_clues);

/* Of those that can have some. NULL if there is none. */
const Finding *findings_first_without_holders(const Array *findings);

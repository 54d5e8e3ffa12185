/* Finds the call that owed the release of a lost block's reference, among the outcomes in the
 * block's history, and the way by which it left. */
#pragma once

#include "core/graph/graph.h"

/* Adds notes to the graph. O(outcomes + notes), if any followed block is lost. */
void debtors_explain(Graph *graph);

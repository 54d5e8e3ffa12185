/* Chains on one line, for blocks that have types and shapes but no stacks. */
#pragma once

#include "core/graph/chains.h"

/* An Array of const char *: the root, if it has one, and then each link. All are interned. */
Array *inspected_chain_steps(const Chain *chain);

/* From one of them on, with arrows. The middle of a long chain is left out. */
const char *inspected_join_steps(const Array *steps, size_t first);

const char *inspected_cycle_text(const LostCycle *cycle);

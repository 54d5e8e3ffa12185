/* What a block with no stack is, as far as its own bytes show. */
#pragma once

#include "record/observed/process.h"

/* Fills in a Process: gives the block the context of its sort, as core/answers/groups.h has it. */
void sorts_describe_block(Process *process, const Block *block, const uint8_t *bytes,
                          Origin *origin);

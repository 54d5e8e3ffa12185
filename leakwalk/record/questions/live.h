/* Answers the monitor's questions about the live process, for any recorder. */
#pragma once

#include "core/questions/inquiry.h"

/* Call it after ending_init, with the ledger and the clock up to date. Gives whether it succeeded;
 * if not, `out` has been told why.
 *
 * `own` adds, replaces or withholds commands, and can be NULL. stacks, threads and memory are
 * withheld unless it has them. */
bool live_answer(const char *line, Output *out, const Command *own);

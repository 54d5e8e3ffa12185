/* --verify-stacks: compares recorded stacks with those that Valgrind's unwinder finds. */
#pragma once

#include "core/model/contexts.h"
#include "valgrind/stacks/walkers.h"

/* Prints both stacks, the first time that a pair of frames differs. */
void verifier_check(ContextId recorded, WalkStart start);

void verifier_print_totals(void);

/* For a subject that serves one input and exits. */
#pragma once

#include <stdbool.h>

/* Runs it in a child, which hands the branches that it has taken back to libFuzzer. It must return,
 * unless it `may_exit`. A crash, a sanitizer's report or a hang fails a check. */
void fuzz_in_child(void (*subject)(void), unsigned most_seconds, bool may_exit);

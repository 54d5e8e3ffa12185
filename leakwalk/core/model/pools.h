/* What a run knows of its pools: allocators that work on top of malloc or mmap. */
#pragma once

#include "core/model/leak_kinds.h"

/* A call's `pool_marks`. A wrapper here is a pool's function that allocates for its caller. */
enum {
    MARK_MADE_BY_WRAPPER = 1, /* The calling instruction is in one. */
    MARK_LEFT_BY_WRAPPER = 2, /* The tail call by which the callee left is in one. */
    MARKS_ALL = 3,
};

/* Whether any pool has given a block. A pool keeps those that nothing points to, so they are not
 * lost, and nor is what they lead to: all these have the kind LEAK_GARBAGE. */
extern bool pools_are_in_use;

/* The words at the head of a chain. */
const char *verdict_of_kind(LeakKind kind);

/* The stack that memcheck would have recorded for a block, which suppressions are matched against:
 * the allocator, then its callers with no rule applied. It is named as it was at the allocation, so
 * closed plugins keep their names. */
#pragma once

#include "core/answers/loss_stacks.h"
#include "valgrind/platform/core_errors.h"

typedef struct {
    ContextId site, end;
    DiEpoch epoch;
    /* The function that was called, then each that it may hand its work to. */
    Addr allocators[MOST_ALLOCATOR_FRAMES];
    UInt allocator_count;
} MemcheckStack;

MemcheckStack memcheck_stack_of(ContextId site);

/* A spelling has a bit for each of the allocators that has a frame. */
enum { SPELLED_AS_CALLED = 1 };

/* Good until the next call. */
ExeContext *memcheck_stack_spelled(const MemcheckStack *stack, UInt spelling);

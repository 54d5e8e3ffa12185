/* The stack of a loss record: how much of it is shown, which stacks share a record, and how
 * memcheck may have spelled its top. `frames` counts addresses as --num-callers does: the allocator
 * is one. Wrappers and skipped frames are free. */
#pragma once

#include "core/blame/view.h"

typedef enum { RESOLUTION_LOW, RESOLUTION_MEDIUM, RESOLUTION_HIGH } LeakResolution;

/* How many of a record's frames must agree. */
unsigned loss_stack_compared_frames(LeakResolution resolution, unsigned frames);

/* Without the allocator. */
View loss_stack_view(ContextId site, unsigned frames);

/* The first context beyond the record's. It takes in the frame below main, which suppressions may
 * name. */
ContextId loss_stack_end(ContextId site, unsigned frames);

/* The same number for stacks that agree, counted from 0 in `known`. Code is known by its file and
 * not by its address, so two plugins that took turns at one address differ, and one that was opened
 * twice does not. `allocator` is the address of the function that was called, or 0. O(frames). */
uintptr_t loss_stack_number(HashTable *known, ContextId site, Addr allocator, unsigned frames);

/* The allocation function to which this one may hand its work under memcheck, or NULL. Which of
 * them then have a frame varies with Valgrind's version, the arguments and tail calls. */
const char *loss_stack_inner_allocator(const char *function);
enum { MOST_ALLOCATOR_FRAMES = 3 };

/* A *route* is the steps of a flow that one call of the function took. */
#pragma once

#include "valgrind/track/flow.h"
#include "valgrind/track/paths.h"

typedef struct {
    Array *steps; /* Of Step *, from the flow's first. */
    /* The path gives those from `first_known` up to `end_known`. The others are a guess: the
     * shortest way through code that has run, that does not dispose of the pointer. */
    SizeT first_known, end_known;
} Route;

/* `path` is an Array of const CodeBlock *, which can be empty. The route has no steps if none fits.
 */
Route route_find(Arena *arena, const Array *flow, const Array *path);

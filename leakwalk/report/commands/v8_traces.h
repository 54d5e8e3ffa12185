/* The allocation stacks of a V8 heap snapshot: a tree of *traces* from the outermost call inwards,
 * and a list of the *functions* that they name. Here each line of source is a function. */
#pragma once

#include "core/graph/graph.h"
#include "report/commands/v8_strings.h"

typedef struct {
    unsigned *of_origin; /* The id of a block's trace, or 0 for one that is ignored. */
    HashTable functions, traces;
} V8Traces;

/* `allocated` is the usage of all that the run allocated, or NULL. All is in the graph's arena. */
V8Traces v8_traces_find(const Graph *graph, const Array *allocated);

/* Each writes an array's elements. */
void v8_traces_write_functions(Output *out, const V8Traces *traces, V8Strings *strings);
void v8_traces_write_tree(Output *out, const V8Traces *traces);

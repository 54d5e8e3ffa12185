/* Answers to "why is it still held". An answer is data, in the graph's arena, and can be printed.
 */
#pragma once

#include "core/graph/chains.h"

typedef enum { ABOUT_LINES, ABOUT_ADDRESS, ABOUT_FUNCTION, ABOUT_PICKS } Subject;

typedef struct {
    Subject subject;
    unsigned count;      /* Of lines, or of bytes to pick at random. */
    const Array *growth; /* A usage that ranks the lines, or NULL for the graph's own. */
    Epoch since;  /* Blocks of a line or a function that were born before this are left out. */
    Addr address; /* Anywhere in a block. */
    const char *function; /* A pattern, for anywhere in the stack. */
    unsigned seed;
    bool skips_lost; /* In print, since a verdict has told of those blocks. */
} Question;

/* For one line, or for all the blocks of any other question. */
typedef struct {
    const Array *chains; /* Of Chain, largest first. */
    Share rest;          /* On other chains. */
    Array *cycles;       /* Of LostCycle. */
} Explanation;

/* An Array of Explanation, which is empty if no block is in question. */
Array *why_answer(const Graph *graph, const Question *question);

/* Finds the answer too. */
void why_print(Output *out, const Graph *graph, const Question *question);

/* Says that no block is in question. */
void why_print_nothing(Output *out, const Question *question);

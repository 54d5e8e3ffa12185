/* The *window* is the part of a route in which the missing release belongs. It opens where the
 * function has no more use for the pointer. It closes where a way that has disposed of the pointer
 * joins, since a release after that would be a second one. */
#pragma once

#include "valgrind/track/route.h"

/* An instruction, and the block that it ends, or NULL. */
typedef struct {
    Addr instruction;
    const CodeBlock *ended;
} Passed;

typedef struct {
    /* The last step at which the pointer was live, and in that the branch that left the code which
     * needs it, or else the instruction that last used it. */
    const Step *step;
    Addr opening;
    const CodeBlock *fork; /* That branch's block, or NULL, */
    Addr taken;            /* and where it went. */
    Addr tested_call;      /* If it opens at the test of a call that might have kept the pointer. */
    const Step *last_user; /* The last step of the route that used it, or NULL. */

    /* Of Passed: those after the opening that every way on from there passes, in order. */
    Array *instructions;
    Bool is_shared;      /* Other ways that lose the pointer join it. */
    Bool is_certain;     /* The path gives its opening, which is no guess. */
    Bool reaches_end;    /* It has the function's last instruction. */
    Bool has_rivals;     /* Other ways lose the pointer, and open elsewhere. */
    Bool is_stored;      /* The route's last use of the pointer was to store it. */
    Bool is_changed;     /* The route has written to the block. */
    Bool was_lent;       /* The route has given a callee the address of a local that has it. */
    Addr last_emptying;  /* Where the route last read a part of the block to release it, or 0. */
    Addr closing;        /* The instruction that closes it, or 0, */
    Bool runs_into_it;   /* and whether that comes next in memory. */
    Bool is_settled;     /* What closes it is a way on which the pointer must not be released. */
    Bool goes_round;     /* It is in a loop with its opening. */
    Bool is_one_arm;     /* It is made by hand, of one arm. Later code is another arm's. */
    Bool passes_headers; /* See scope_of. */
    Array *releases;     /* Of Addr: the calls by which other ways release the pointer. */
    Array *disposals;    /* Of Addr: those, and the instructions by which they store it. */
    Array *rest;         /* Of const CodeBlock *: the route's, from the opening's on. */
    Addr origin;         /* The instruction that gave the pointer, or 0 for an argument. */
    Bool is_result;      /* That was a call, and returned it. */
    Bool others_return;  /* Some other way returns it. */
    Bool others_dispose; /* Some other way releases, stores or returns it. */
    Bool others_take;    /* One does so otherwise than by its result. */
} Window;

/* `blocks` is an Array of const CodeBlock *, with those of the function. The route has steps. */
Window window_find(Arena *arena, const Array *blocks, const Array *flow, const Route *route,
                   Addr origin);

/* For a window that is made by hand. */
void window_add_block(Window *window, const CodeBlock *block);

/* The ways that one pointer can go through a function. A *step* is a block of code, with the places
 * that the pointer is in as it starts. Branches that need the pointer to be NULL are left out. */
#pragma once

#include "valgrind/track/machine.h"

/* What some code may do with the pointer. */
enum {
    DOES_USE = 1,
    DOES_RELEASE = 2,
    DOES_KEEP = 4,     /* It stores it. */
    DOES_RETURN = 8,   /* Or only leaves it in the result's register. */
    DOES_UNKNOWN = 16, /* It passes it to code that cannot be read. */
    DOES_EMPTY = 32,   /* It releases what the block points at. */
    DOES_CHANGE = 64,  /* It writes to the block, or to what that points at. */
};

typedef struct Step {
    const CodeBlock *block;
    Machine machine;
    Array *next; /* Of Step *. */
    Bool leaves; /* The function can end here. */

    unsigned does;
    Bool stores;         /* It keeps the pointer itself, and not by a call. */
    Bool empties;        /* Its own call is given a part of the block, and releases that. */
    Bool lends;          /* Its call is given the address of a local that has the pointer. */
    Addr last_use;       /* An instruction, or 0, */
    Addr last_access;    /* and the last such that is no call. */
    Addr callee;         /* That of a call which is given the pointer, or 0, */
    Locations arguments; /* and where it finds it. */

    struct Step *same_block;

    /* For whoever searches the flow. */
    struct Step *came_from;
    unsigned marks;
} Step;

/* An Array of Step *, of which the first is at `start`. It is empty if there is no code there, and
 * stops at some thousands. Callees are read too, a few deep. */
Array *flow_from(Arena *arena, Addr start, Locations copies);

static inline Step *step_at(const Array *steps, SizeT index)
{
    return *ARRAY_AT(Step *, steps, index);
}

/* Whether the call that ends a block may free one of its first arguments. */
Bool flow_call_releases(Arena *arena, const CodeBlock *block);

/* Takes a function's blocks, as an Array of const CodeBlock *. Only those that return are read. */
Bool flow_has_result(const Array *blocks);

/* Whether the code at an address is the C library's. */
Bool flow_is_in_c_library(Addr address);

/* What a function may do with a pointer that it finds in some locations. `callee` can be 0. */
unsigned flow_through_call(Arena *arena, Addr callee, Locations arguments);

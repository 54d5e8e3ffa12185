/* What one call of a function does with the words of a *holder*: a struct or an array that has
 * pointers. The call's own route is read, and so are the *arms*: the ways that it could have taken
 * at each branch, as far as they differ. */
#pragma once

#include "valgrind/track/machine.h"
#include "valgrind/track/paths.h"

/* An instruction, and the number of its block on the route. In an arm, that is the number of the
 * block that the arm leaves from. */
typedef struct {
    Addr instruction;
    UInt position;
    Bool is_on_route;
} Spot;

/* A call, and one of its arguments. */
typedef struct {
    Spot spot;
    Addr callee; /* Or 0. */
    Locations location;
    Value value;
} Argument;

/* A word of the holder that is loaded or cleared, or an *embedded* struct whose address is an
 * argument. */
typedef struct {
    Word offset;
    Spot spot;
    const Argument *given; /* The last call that gets it, or NULL. */
    Bool is_embedded, is_store;
    Value value; /* That was loaded, */
    UInt size;   /* and its bytes. */
} FieldUse;

typedef struct {
    const CodeBlock *block;
    Machine machine;    /* At its end. */
    UInt rejoined;      /* The last position at which an arm of its comes back to the route. */
    Bool has_other_end; /* An arm from it, or from a later block, ends and does not come back. */
} RouteBlock;

typedef struct {
    Arena *arena;
    FramePath path;
    const Array *blocks; /* Of const CodeBlock *: the function's. */
    Array *route;        /* Of RouteBlock. */
    Array *loads, *arguments;
    Spot now;
    HashTable positions; /* Of the route's instructions. */
} CallReading;

/* The path has an entry. If it has no end, the route is a guess. False if there is no route. */
Bool field_uses_read_route(Arena *arena, CallReading *reading, FramePath path);

/* What the route's last call is given to release, or no symbol. */
Value field_uses_freed_last(const CallReading *reading);

/* The instruction that loaded a value, or 0. */
Addr field_uses_source_of(const CallReading *reading, Value value);

/* Whether the route stores a number that it has worked out, as a count is, where a pointer points.
 */
Bool field_uses_write_through(const CallReading *reading, Value pointer);

/* The position of the route's last jump through a table, or its size. */
UInt field_uses_last_switch(const CallReading *reading);

/* Reads the arms too, and so is called once. Gives an Array of FieldUse, with the route's first and
 * in order. */
Array *field_uses_of(CallReading *reading, Value holder);

static inline RouteBlock *route_block(const CallReading *reading, UInt position)
{
    return ARRAY_AT(RouteBlock, reading->route, position);
}

/* Finds the calls that tear a holder down and leave a followed block in it. The holder may be a
 * local, or be used again, so no free need tell of that. A function that has released what its
 * argument points at is a *teardown*. Each followed pointer that is there when it is called is a
 * *sighting*, and becomes an outcome if the block outlives the call. */
#pragma once

#include "valgrind/track/refs/activations.h"

/* What is known of a function. It starts zeroed. */
typedef struct {
    UShort idle_calls; /* In a row, that have released nothing, with a weight for each. */
    UShort reach;      /* If it is a teardown: how many words of its argument are looked at. */
    UShort holders;    /* The arguments that it has torn down. */
    UShort parts;      /* Those that have been no block, but a local or an embedded struct. */
    Bool is_name_known, is_named; /* As a teardown. */
} HolderUse;

enum { HOLDER_CALLS_PATIENCE = 1024 };

static inline Bool holder_calls_are_wanted(const HolderUse *use)
{
    return use->idle_calls < HOLDER_CALLS_PATIENCE;
}

/* At the function's entry, for each of its first arguments. `use` must last. */
void holder_calls_look_through(Frame *top, Addr function, HolderUse *use, UInt number, Addr value);

/* As for activations_start. */
void holder_calls_end(Activation *activation, Frame *frame);

/* NULL if the function has been no teardown. */
const HolderUse *holder_calls_of(Addr function);

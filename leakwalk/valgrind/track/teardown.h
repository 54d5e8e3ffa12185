/* A *teardown* is a call that releases what a holder points at. If it has left a block there that
 * is lost, this finds the line at which that was forgotten. The function's code is read, so ask
 * only in a walk. docs/design/tracking-design.md has the method. */
#pragma once

#include "valgrind/track/holder_bytes.h"
#include "valgrind/track/way_out.h"

typedef struct {
    WayOut way; /* It has no place if the call is no teardown. */
    NoteKind kind;
    /* How far the lost word is from one that the function releases, in bytes. So the teardown with
     * the least knows most about it. */
    UWord distance;
    Bool is_in_switch;    /* The place is an arm of one. */
    Bool has_released_it; /* It has no place, since it did its part, and gave up a reference. */

    /* The rest is set by teardown_before_free. */
    Bool is_read;     /* It is known where the function got the holder, */
    Bool is_argument; /* and that is from its caller, */
    Word header;      /* whose pointer is this far into the block. */
    Bool
        knows_holder; /* It reads the holder, or has one of its own. So it is no wrapper of free. */
    Addr since;       /* The instruction that loaded the holder, or 0. */
} Teardown;

/* A field that lies further than this past the last that is released may be another struct's. */
enum { TEARDOWN_REACH = 2 * sizeof(Addr) };

/* Each path has an entry. This one ends at the call that freed the holder. */
Teardown teardown_before_free(FramePath path, Word offset, const HolderBytes *bytes);

/* For a holder that is an argument. Callees are not read. */
Teardown teardown_of_argument(FramePath path, Locations argument, Word offset,
                              const HolderBytes *bytes);

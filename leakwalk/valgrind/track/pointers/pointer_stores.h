/* Follows the program's stores of pointers. A store calls a helper only if its value is in the
 * heap's range, or its word has an entry in the store shadow. So generated code need not read the
 * word, which may be a device's. */
#pragma once

#include "core/graph/graph.h"
#include "record/blocks/block.h"
#include "record/track/pointers/traces.h"
#include "valgrind/track/tracker.h"

/* A Tracker's `before` and `after`. */
void pointer_stores_before(IRSB *out, const Access *access);
void pointer_stores_after(IRSB *out, const Access *access);

/* A store can come just before the stack pointer is lowered past it, so a margin counts too. */
static inline Bool is_on_running_stack(Addr word, Addr sp)
{
    enum { RED_ZONE = 512 };

    return word - (sp - RED_ZONE) < recorder_running_stack()->high - (sp - RED_ZONE);
}

/* Another tracker can hear of the pointers that this one sees. */
typedef struct {
    /* The amount is 1 if it is stored, -1 if it is removed, and 0 if it is stored over itself. */
    void (*stored)(Addr pointer, Addr word, Int amount, TraceId trace);
    /* It is being stored in a word of an outer frame. */
    void (*slot_filled)(Addr pointer, Addr word);
    /* The block's last event is about to give way to a removal. */
    void (*event_replaced)(const Block *block);
    /* A walk has explained its losses, and this may know better. */
    void (*explain)(Graph *graph);
} PointerListener;

extern const PointerListener *pointer_listener; /* Or NULL. */

static inline void pointer_stores_tell(Addr pointer, Addr word, Int amount, TraceId trace)
{
    if (pointer_listener)
        pointer_listener->stored(pointer, word, amount, trace);
}

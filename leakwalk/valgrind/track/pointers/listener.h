/* Another tracker can hear of the pointers that this one sees. */
#pragma once

#include "core/graph/graph.h"
#include "record/blocks/block.h"
#include "record/track/pointers/traces.h"
#include "valgrind/platform/valgrind_api.h"

typedef struct {
    /* The amount is 1 if it is stored, -1 if it is removed, and 0 if it is stored over itself. */
    void (*stored)(const Block *block, Addr pointer, Addr word, Int amount, TraceId trace);
    /* It is being stored in a word of an outer frame. */
    void (*slot_filled)(Addr pointer, Addr word);
    /* The block's last event is about to give way to a removal. */
    void (*event_replaced)(const Block *block);
    /* A walk has explained its losses, and this may know better. */
    void (*explain)(Graph *graph);
} PointerListener;

extern const PointerListener *pointer_listener; /* Or NULL. */

static inline void listener_tell_store(const Block *block, Addr pointer, Addr word, Int amount,
                                       TraceId trace)
{
    if (pointer_listener)
        pointer_listener->stored(block, pointer, word, amount, trace);
}

/* Observers are told of each block of every heap. Chunks, and pages that are counted as blocks, are
 * left out. With none, this costs one test at a birth and one at a death. The caller holds the
 * recorder's lock. */
#pragma once

#include "core/graph/sink.h"
#include "record/blocks/block.h"

/* Any of its functions can be NULL. None may allocate or free a block. */
typedef struct Observer {
    /* Its columns have their newborn values. */
    void (*born)(const Block *block);
    /* It is about to be freed, and its contents and its columns are still there. */
    void (*dying)(const Block *block);
    /* Before a realloc, which may yet fail. If it works, `born` is told of the new block and then
     * `resized`, and `dying` is not told. Other threads can run between, on a watched heap. */
    void (*resizing)(const Block *old, size_t size);
    void (*resized)(const Block *old, const Block *block);

    /* It has a new address or record, because its chunk was resized or its pool was changed. */
    void (*moved)(const Block *block);

    void (*epoch_begun)(Epoch epoch);
    void (*before_scan)(void);
    /* May give the sink notes on the block that it has just been given. */
    void (*scanned)(const Block *block, GraphSink *sink);
    /* Who stored the pointer in a word of a block or a root, or CONTEXT_UNKNOWN. */
    ContextId (*stored_in)(Addr word);
    /* The graph is built, so it is known what is lost. It may change the notes that it gave. */
    void (*explain)(Graph *graph);

    struct Observer *next;
} Observer;

extern Observer *heap_observers;

/* Before the first block is born. It must last. */
void observers_add(Observer *observer);

#define TELL_OBSERVERS(event, ...)                                                                 \
    for (const Observer *each = heap_observers; UNLIKELY(each); each = each->next)                 \
        if (each->event)                                                                           \
    each->event(__VA_ARGS__)

/* The first also fills the block's columns. */
void observers_note_birth(Block block);
void observers_note_death(const Block *block);

/* For a block of our own allocator, if one starts there. */
void observers_note_free(Addr start);

static inline bool observers_need_graph(void)
{
    const Observer *each = heap_observers;

    while (each && !each->explain)
        each = each->next;
    return each;
}

ContextId observers_stored_in(Addr word);

/* The heap's ledger, and the one place that every block's birth and death passes, whichever
 * allocator it is from. The caller holds the recorder's lock. */
#pragma once

#include "record/blocks/all_blocks.h"
#include "record/blocks/columns.h"
#include "record/heap/observers.h"
#include "record/heap/threads.h"
#include "record/ledger/ledger.h"
#include "record/process/process.h"

typedef enum { SITE_IS_COUNTED, SITE_IS_IGNORED, SITE_IS_CHUNKS, SITE_IS_POOLS } SiteVerdict;

/* Asked once for each context that allocates. It may change the allocator to its replacement. */
typedef SiteVerdict (*SiteJudge)(ContextId context, Addr *allocator);

extern Ledger heap_ledger;

typedef struct {
    size_t admin_bytes;
    Addr latest_block; /* If it is freed before the next allocation, it was temporary. */
    ULong alarm_bytes; /* A pause with so large a heap calls `on_alarm`, which must raise it. */
    ULong fall_bytes;  /* So does one with a smaller heap than this, and it must lower that. */
    void (*on_alarm)(void);
    void (*on_probe)(const Block *block); /* If set, is told of the births that a probe asks for. */
} HeapState;

extern HeapState heap_state;

/* A site's probe asks for no birth if it is 0, for all at first, or for those of another size. */
enum { PROBE_ANY_SIZE = 2 };
static inline uint8_t probe_for_other_than(size_t size)
{
    return (uint32_t)size * 0x9e3779b1U >> 24 | 1;
}

void heap_init(Clock *clock, size_t admin_bytes, SiteJudge judge);

static inline Site *site_by_id(SiteId id)
{
    return site_at(&heap_ledger.sites, id);
}

static inline bool sites_are_empty(void)
{
    return heap_ledger.sites.records.count == SITE_CHUNKS + 1;
}

SiteId site_create(ContextId context, Addr allocator);

/* `allocator` is the function that was called, or 0 if the context itself ends in it. */
static inline SiteId site_for(ContextId context, Addr allocator)
{
    SiteId id = site_of_context(&heap_ledger.sites, context);

    return LIKELY(id) ? id : site_create(context, allocator);
}

/* The first function that was called from a context that has allocated. Can be 0. */
Addr heap_allocator_of(ContextId context);

/* A birth and a death are halves of a change, which heap_commit ends. Each gives the bytes that it
 * moved, extra ones included. */
static inline size_t heap_note_birth(const Block *block)
{
    size_t extra = block->padding + heap_state.admin_bytes;
    ThreadRecord *thread = thread_by_id(block->owner.thread);

    heap_state.latest_block = block->start;
    if (UNLIKELY(column_count | (uintptr_t)heap_observers))
        observers_note_birth(*block);
    if (UNLIKELY(site_by_id(block->owner.site)->ignored))
        return 0;
    uint8_t probe = site_by_id(block->owner.site)->probe;
    if (UNLIKELY(probe) && probe != probe_for_other_than(block->size))
        heap_state.on_probe(block);
    thread->bytes += block->size;
    thread->blocks++;
    ledger_add(&heap_ledger, block->owner.site, block->size, extra);
    return block->size + extra;
}

typedef enum {
    DEATH_FREED,   /* Or moved: whatever lay in its memory is gone too. */
    DEATH_RESIZED, /* It is born again where it is. */
    DEATH_CARVED,  /* It stays, but as a chunk, which is not counted. */
} Death;

/* The memory is gone, and with it the stacks and the blocks of any heap that lay wholly inside. */
void heap_release(Addr start, size_t length);

/* `freer` is the context to charge, or CONTEXT_UNKNOWN. */
static inline size_t heap_note_death(const Block *block, Death death, ContextId freer)
{
    enum { SMALLEST_STACK = 16383 };
    size_t extra = block->padding + heap_state.admin_bytes;
    ThreadRecord *thread = thread_by_id(block->owner.thread);
    Site *site = site_by_id(block->owner.site);

    if (UNLIKELY(site->ignored) && site_is_of_chunks(block->owner.site) && death == DEATH_FREED)
        heap_release(block->start, block->size + block->padding);
    else if (UNLIKELY(block->size >= SMALLEST_STACK) && death == DEATH_FREED)
        process_forget_stacks(block->start, block->size);
    if (UNLIKELY(site->ignored))
        return 0;
    if (freer != CONTEXT_UNKNOWN && heap_ledger.counts_frees)
        ledger_note_free(&heap_ledger, freer, block->size);
    thread->bytes -= block->size;
    thread->blocks--;
    ledger_remove(&heap_ledger, site, block->size, extra,
                  death != DEATH_CARVED && block->start == heap_state.latest_block);
    return block->size + extra;
}

static inline void heap_commit(size_t added, size_t removed)
{
    ledger_commit(&heap_ledger, added, removed);
}

/* Takes a block's stored record out of a foreign heap, and notes its death. */
void heap_free_foreign(ForeignHeap *heap, const Block *stored, ContextId freer);

/* Call before the heap shrinks or the program sleeps, where its pointers are all in order. Inside a
 * change they are not: a new block's address is in no register, and a resized one's is stale. */
static inline void heap_pause(void)
{
    if (UNLIKELY(heap_ledger.live.heap >= heap_state.alarm_bytes ||
                 heap_ledger.live.heap < heap_state.fall_bytes))
        heap_state.on_alarm();
}

/* For --stacks. */
void heap_stack_grew(size_t bytes);
void heap_stack_shrank(size_t bytes);

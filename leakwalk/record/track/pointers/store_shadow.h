/* The *store shadow* has a four-byte *entry* for each word of the program's: the trace of the store
 * that put a pointer there, or 0. Its top bits are the block's *tag*, a small hash that tells a
 * true pointer from a dangling one whose address a new block has taken.
 *
 * A *leaf* has the entries of 1 MiB. It is found by its distance from a shared leaf of zeros, so
 * generated code looks an entry up with no branch. The caller holds the recorder's lock. */
#pragma once

#include "record/blocks/columns.h"
#include "record/track/pointers/pointees.h"
#include "record/track/pointers/traces.h"

enum {
    STORE_LEAF_BITS = 20,
    STORE_LEAVES = 1 << (sizeof(Addr) == 8 ? 18 : 32 - STORE_LEAF_BITS), /* Higher bits wrap. */
};

typedef struct {
    Addr *distances; /* By leaf. */
    Addr zero_leaf;
    ColumnId tag_column;
    uint32_t tags_given;
} StoreShadow;

extern StoreShadow store_shadow;

/* False if there is no memory. */
bool store_shadow_init(void);

static inline Addr *store_leaf_of(Addr address)
{
    return &store_shadow.distances[(address >> STORE_LEAF_BITS) % STORE_LEAVES];
}

/* Write through it only if it is not 0, since it may be in the shared leaf. */
static inline TraceId *store_entry(Addr word)
{
    return (TraceId *)(store_shadow.zero_leaf + *store_leaf_of(word)) +
           word % (1 << STORE_LEAF_BITS) / sizeof(Addr);
}

/* False if there is no memory. */
bool store_shadow_add_leaf(Addr word);

static inline void store_shadow_set(Addr word, TraceId trace)
{
    if (LIKELY(*store_leaf_of(word)) || (trace && store_shadow_add_leaf(word)))
        *store_entry(word) = trace;
}

/* The first word of [start, end) that has a trace, or 0. `start` is rounded down to a word. It
 * costs the words that it passes, but for stretches with no leaf. */
Addr store_shadow_next(Addr start, Addr end);

void store_shadow_clear(Addr start, size_t length);

/* The ranges do not overlap. The first is left empty. */
void store_shadow_move(Addr from, Addr to, size_t length);

/* The entry of a word of a stack. It has no trace, since such a word is soon stale. */
#define ON_STACK (~(TraceId)0)

static inline uint32_t *block_tag(const Block *block)
{
    return column_cell(store_shadow.tag_column, block);
}

static inline void block_give_tag(const Block *block)
{
    *block_tag(block) = ++store_shadow.tags_given * 0x9e3779b1U >> TRACE_BITS << TRACE_BITS;
}

/* The entry for a pointer to the block. */
static inline uint32_t tagged_for(const Block *block, TraceId trace)
{
    return trace ? trace | *block_tag(block) : 0;
}

/* An entry's trace, or 0 if its tag is another block's. */
static inline TraceId untagged_for(const Block *block, uint32_t tagged)
{
    tagged ^= *block_tag(block);
    return tagged >> TRACE_BITS ? 0 : tagged;
}

/* Takes a word's entry and its value, and finds the block. Gives 0 unless the word was stored as a
 * pointer to that very block. */
static inline __attribute__((always_inline)) TraceId stored_trace(TraceId entry, Addr value,
                                                                  Block *block)
{
    return entry != ON_STACK && pointee_of(value, block) ? untagged_for(block, entry) : 0;
}

/* Runs of pages in the program's address space, for the blocks that we hand out.
 *
 * Every record lives in the recorder's own memory, where no overrun or wild free can reach it.
 * Neighbouring free runs are joined, so memory freed in one size serves any other, and free memory
 * beyond a modest reserve goes back to the system. The caller holds the recorder's lock. */
#pragma once

#include "record/blocks/block.h"

enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS };

typedef enum {
    SPAN_DIRTY, /* Free, and resident. */
    SPAN_CLEAN, /* Free, and reads as zeros. */
    SPAN_SLAB,
    SPAN_LARGE, /* One block. */
} SpanKind;

typedef struct {
    unsigned site; /* 0 if the slot is free. */
    uint16_t thread;
    uint16_t size_or_next; /* The size asked for; in a free slot, the next free one. */
} Slot;

typedef struct Span {
    Addr start;
    size_t bytes;
    SpanKind kind;
    bool is_plain_slab; /* A slab that is not altered: all that the fast path of free asks. */
    bool is_altered;    /* See pages_note_altered. */
    struct Span *previous, *next; /* In a list of free spans, or of slabs with room. */
    uint32_t *columns; /* A row for each slot or for the one block, or NULL: see columns.h. */
    union {
        struct {
            Slot *slots;
            unsigned slot_bytes;
            unsigned reciprocal; /* Of slot_bytes, times 2^32. */
            uint16_t size_class, capacity, used;
            uint16_t first_free; /* Equal to `untouched` when no slot below that is free. */
            uint16_t untouched;  /* No slot from here on has been handed out. */
        } slab;
        struct {
            size_t size;
            Owner owner;
        } large;
    };
} Span;

/* A two-level map from page to span. Valgrind keeps a 64-bit program's mappings far below 2^40. */
enum {
    PAGE_MAP_ADDRESS_BITS = sizeof(Addr) == 8 ? 40 : 32,
    PAGE_MAP_LEAF_BITS = sizeof(Addr) == 8 ? 14 : 10,
    PAGE_MAP_LEAVES = 1 << (PAGE_MAP_ADDRESS_BITS - PAGE_BITS - PAGE_MAP_LEAF_BITS),
};
extern Span **page_map[PAGE_MAP_LEAVES];

/* The span in use that holds an address, if there is one. Otherwise NULL or a free span. */
static inline Span *span_at(Addr address)
{
    uintptr_t page = address >> PAGE_BITS;
    uintptr_t leaf = page >> PAGE_MAP_LEAF_BITS;

    if (UNLIKELY(leaf >= PAGE_MAP_LEAVES || !page_map[leaf]))
        return NULL;
    return page_map[leaf][page & ((1 << PAGE_MAP_LEAF_BITS) - 1)];
}

/* `bytes` and `alignment` are multiples of the page size. The span's kind says whether it is zero,
 * and the caller then sets its own. NULL if the system has no memory. */
Span *pages_take(size_t bytes, size_t alignment);
void pages_give_back(Span *span);

/* Grows a span into a free neighbour, if it can. The new part is zero. */
bool pages_extend(Span *span, size_t bytes);
void pages_trim(Span *span, size_t bytes);

/* Makes a range inside a span zero, without touching every page of a large one. */
void pages_zero(Addr start, size_t bytes);

/* The program has protected, remapped or advised on a range. Wherever that is in a span in use, it
 * is put right before the allocator touches the memory or hands it out again. */
typedef struct {
    void (*unprotect)(Addr start, size_t bytes); /* Makes it writable, and keeps its contents. */
    void (*renew)(Addr start, size_t bytes);     /* Undoes everything. The contents may be lost. */
} PageRepairs;
extern PageRepairs page_repairs; /* Must be set before the first such note. */
void pages_note_altered(Addr start, size_t bytes);

/* The span in use with the lowest address at or above `address`, or NULL. */
Span *pages_next_span(Addr address);

typedef struct {
    size_t in_use, dirty, clean;
} PageTotals;
PageTotals pages_totals(void);

/* O(free spans). */
size_t pages_count_free_spans(void);

/* Gives the system every free page that is resident. False if there was none. */
bool pages_release_dirty(void);

void span_list_add(Span **list, Span *span);
void span_list_remove(Span **list, Span *span);

/* Whether the page map, the lists of free spans and the totals agree. O(pages). */
bool pages_are_valid(void);

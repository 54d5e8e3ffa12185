/* The heaps of a process that nobody has recorded: its live blocks and its allocators' memory, as
 * the allocators' own records have them. No symbols are needed, and nothing that is read is
 * trusted. This is what the readers of all allocators share. */
#pragma once

#include "core/base/range_map.h"
#include "core/base/text.h"
#include "native/observer/process/regions.h"
#include "record/observed/process.h"

/* The smallest that any target has. */
enum { SMALLEST_PAGE = 4096 };

typedef enum {
    BLOCK_IS_LIVE,
    BLOCK_IS_PYTHONS, /* It is live, and holds an object of CPython's. */
    BLOCK_IS_CACHED,  /* It has been freed, though the heap still has it as used. */
    BLOCK_IS_OWN,     /* The allocator has taken it for itself. */
} FoundUse;

typedef struct {
    Addr start;
    ULong size : 56; /* As malloc_usable_size gives it. */
    ULong use : 8;
} FoundBlock;

typedef enum {
    SPAN_OF_BLOCKS,  /* Blocks and free memory. */
    SPAN_OF_RECORDS, /* They hold no block. */
    SPAN_OF_HOLDERS, /* Records that may hold blocks of the allocator's own. */
} HeapSpanKind;

typedef struct {
    MappedRange range;
    HeapSpanKind kind;
} HeapSpan;

enum { FOUND_GLIBC = 1, FOUND_JEMALLOC = 2, FOUND_PYMALLOC = 4 };

typedef struct {
    Process *process; /* Only its memory is used. */
    const Array *regions;
    const char *target;
    bool is_partial;  /* Some of its memory is missing. */
    ULong most_bytes; /* That it can have written. */
    /* The first address of [start, end) in a page that has been written, or `end`. */
    Addr (*first_written)(Addr start, Addr end);
    bool lacks_files; /* Some regions have files that are not known. */

    unsigned allocators;
    Array *blocks;    /* Of FoundBlock. */
    AddressMap spans; /* Of HeapSpan. */
    ULong overhead;   /* Bytes of headers, and of the allocators' own blocks. */

    /* Each is interned, or NULL. With damage the blocks must not be used. With a doubt, some that
     * a thread was allocating or freeing may count as live. */
    const char *damage, *doubt;
} Heaps;

void heaps_destroy(Heaps *heaps);

/* Only the first is kept. */
#define heaps_note_damage(heaps, ...)                                                              \
    ((heaps)->damage = (heaps)->damage ?: text_format(__VA_ARGS__))

static inline void heaps_add_block(Heaps *heaps, Addr start, size_t size)
{
    array_add(heaps->blocks, &(FoundBlock){start, size, BLOCK_IS_LIVE});
}

/* Blocks that overlap are damage. The next two need this first, and give NULL for no block. */
void heaps_sort(Heaps *heaps);
FoundBlock *heaps_block_holding(const Heaps *heaps, Addr address);
FoundBlock *heaps_block_at(const Heaps *heaps, Addr start);

/* Leaves only the live blocks. */
void heaps_drop_unused(Heaps *heaps);

void heaps_claim(Heaps *heaps, Addr start, Addr end, HeapSpanKind kind);
const HeapSpan *heaps_span_at(const Heaps *heaps, Addr address);

/* Where the private, writable memory of no file and no span that starts at an address ends. */
Addr heaps_unclaimed_end(const Heaps *heaps, Addr start);

/* Visits each multiple of `step` in such memory, lowest first. The visitor may claim some. */
typedef void (*PlaceVisitor)(Addr place, void *data);
void heaps_each_place(Heaps *heaps, Addr step, PlaceVisitor visit, void *data);

/* Visits each word that is not 0, in the written part of a range. */
typedef void (*WordVisitor)(Addr address, Addr word, void *data);
void heaps_each_word_in(Heaps *heaps, Addr start, Addr end, WordVisitor visit, void *data);

/* The same for all private, writable memory of no span, and for the part of that which may be
 * objects' variables. */
void heaps_each_word(Heaps *heaps, WordVisitor visit, void *data);
void heaps_each_variable(Heaps *heaps, WordVisitor visit, void *data);

#include "native/observer/heaps/glibc_caches.h"

/* A thread's cache is a block: a count for each bin, and then each bin's first block. */
typedef struct {
    unsigned bins, count_bytes;
    bool counts_room; /* And not the blocks that are there. */
} CacheLayout;

enum { SMALL_BINS = 64, MOST_BINS = 76 };

/* Up to 2.29, from 2.30, and from 2.42. */
static const CacheLayout cache_layouts[] = {
    {SMALL_BINS, 1, false}, {SMALL_BINS, 2, false}, {MOST_BINS, 2, true}};

typedef struct {
    Addr first;    /* A block. */
    size_t size;   /* Of each, or 0 for any. */
    Addr distance; /* From what a link points at to its block. */
} FreeList;

/* From 2.32 a link is mixed with its own address. */
static Addr next_in(const Glibc *glibc, const FreeList *list, Addr block, bool is_mangled)
{
    Addr link = process_word(glibc->process, block) ^ (is_mangled ? block >> 12 : 0);

    return link ? link + list->distance : 0;
}

static FoundBlock *member_at(const Glibc *glibc, const FreeList *list, Addr start)
{
    FoundBlock *block = heaps_block_at(glibc->heaps, start);

    return block && block->use == BLOCK_IS_LIVE && (!list->size || block->size == list->size)
               ? block
               : NULL;
}

/* Gives whether the list came to its end. If not, it takes its marks back. */
static bool mark_list(const Glibc *glibc, const FreeList *list, bool is_mangled)
{
    Array *marked = NEW_ARRAY(FoundBlock *);
    Addr at = list->first;

    for (FoundBlock *block; at && (block = member_at(glibc, list, at));) {
        block->use = BLOCK_IS_CACHED;
        array_add(marked, &block);
        at = next_in(glibc, list, at, is_mangled);
    }
    for (size_t i = 0; at && i < array_size(marked); i++)
        (*ARRAY_AT(FoundBlock *, marked, i))->use = BLOCK_IS_LIVE;
    array_delete(marked);
    return !at;
}

static void take_list(const Glibc *glibc, FreeList list)
{
    if (!mark_list(glibc, &list, true) && !mark_list(glibc, &list, false) &&
        !glibc->heaps->is_partial)
        heaps_note_damage(glibc->heaps,
                          "glibc's list of freed blocks from 0x%lX is broken, as after a write to "
                          "a freed block or a double free",
                          list.first);
}

static void take_fast_bins(const Glibc *glibc, const GlibcArena *arena)
{
    for (unsigned i = 1; i <= arena->fast_bins; i++) {
        Addr chunk = process_word(glibc->process, arena->top_field - i * glibc->word);

        if (chunk)
            take_list(glibc, (FreeList){chunk + 2 * glibc->word, .distance = 2 * glibc->word});
    }
}

/* A thread that was just adding or taking a block leaves one count off by one. With every bin
 * empty, only counts of room tell a cache from a block of zeros. */
static bool read_cache(const Glibc *glibc, const CacheLayout *layout, Addr start, FreeList *lists)
{
    uint8_t bytes[MOST_BINS * (2 + sizeof(ULong))];
    const uint8_t *firsts = bytes + layout->bins * layout->count_bytes;
    uint16_t counts[MOST_BINS] = {0};
    unsigned when_empty = 0;
    unsigned used = 0;
    unsigned odd = 0;

    if (!glibc->process->read(glibc->process, start, bytes,
                              layout->bins * (layout->count_bytes + glibc->word)))
        return false;
    for (size_t bin = 0; bin < layout->bins; bin++) {
        memcpy(&counts[bin], bytes + bin * layout->count_bytes, layout->count_bytes);
        when_empty = layout->counts_room ? MAX(when_empty, counts[bin]) : 0;
    }
    for (size_t bin = 0; bin < layout->bins; bin++) {
        size_t chunk = glibc->least_chunk + bin * glibc->alignment;

        lists[bin] = (FreeList){word_from(firsts + bin * glibc->word, glibc->word),
                                .size = bin < SMALL_BINS ? chunk - glibc->word : 0};
        if (member_at(glibc, &lists[bin], lists[bin].first))
            used += counts[bin] != when_empty;
        else if (lists[bin].first && !glibc->heaps->is_partial)
            return false;
        odd += !lists[bin].first != (counts[bin] == when_empty);
    }
    return odd <= (used > 0) && (used || (when_empty && !glibc->heaps->is_partial));
}

/* A chunk is not split if too little would be left. */
static void take_if_cache(const Glibc *glibc, const CacheLayout *layout, FoundBlock *block)
{
    size_t size = layout->bins * (layout->count_bytes + glibc->word);
    FreeList lists[MOST_BINS];

    if (block->size - size >= glibc->alignment + glibc->least_chunk || block->size < size ||
        block->use != BLOCK_IS_LIVE || !read_cache(glibc, layout, block->start, lists))
        return;
    block->use = BLOCK_IS_OWN;
    for (unsigned bin = 0; bin < layout->bins; bin++)
        take_list(glibc, lists[bin]);
}

void glibc_mark_cached(const Glibc *glibc)
{
    Array *blocks = glibc->heaps->blocks;

    for (size_t i = 0; i < array_size(glibc->arenas); i++)
        take_fast_bins(glibc, array_at(glibc->arenas, i));
    for (size_t i = 0; i < array_size(blocks); i++) {
        FoundBlock *block = array_at(blocks, i);

        for (unsigned n = 0; block->size > SMALL_BINS * glibc->word && n < COUNT_OF(cache_layouts);
             n++)
            take_if_cache(glibc, &cache_layouts[n], block);
    }
}

/* jemalloc keeps its records apart, in base blocks. Among them are the leaves of a tree that maps
 * each page to the record of its extent. An extent in use is one large block, or a slab of equal
 * ones with a bit for each that is free. */
#include "native/observer/heaps/jemalloc.h"

#include "core/base/progress.h"
#include "core/base/text.h"
#include "native/observer/heaps/jemalloc_caches.h"

enum { BASE_ALIGNMENT = 2 << 20, RECORD_ALIGNMENT = 64, SLAB_BIT = 12 };

typedef struct {
    Addr start; /* Of its first page. */
    size_t size;
    Addr first_block, record;
    ULong bits;
} Extent;

/* Where a record's bits have the extent's state. Its class of size and its free count follow. */
typedef struct {
    unsigned state_shift, state_bits;
} Version;

/* 5.0, 5.1 and 5.2, and 5.3. */
static const Version versions[] = {{15, 2}, {16, 2}, {17, 3}};

typedef struct {
    const Version *version;
    size_t quantum; /* The step between small classes of size. */
    size_t bitmap;  /* Its offset in a record. */
} Layout;

typedef struct {
    Heaps *heaps;
    Process *process;
    size_t word;
    Array *leaves;  /* Of Addr: variables' words that may point at one. */
    Array *extents; /* Of Extent. */
    unsigned page_bits;
} Jemalloc;

static Extent extent_of(const Jemalloc *jemalloc, Addr record)
{
    Extent extent = {.first_block = process_word(jemalloc->process, record + 8),
                     .size = process_word(jemalloc->process, record + 8 + jemalloc->word),
                     .record = record};

    jemalloc->process->read(jemalloc->process, record, &extent.bits, sizeof extent.bits);
    return extent;
}

/* It starts with its size, the next one, and a record of the part that is not used yet. */
static void look_for_base_block(Addr start, void *data)
{
    Jemalloc *jemalloc = data;
    size_t size = process_word(jemalloc->process, start);
    Extent rest = extent_of(jemalloc, start + 2 * jemalloc->word);

    if (size && size % BASE_ALIGNMENT == 0 && rest.size < size &&
        rest.first_block + rest.size == start + size &&
        heaps_unclaimed_end(jemalloc->heaps, start) - start >= size) {
        heaps_claim(jemalloc->heaps, start, start + size, SPAN_OF_HOLDERS);
        jemalloc->heaps->allocators |= FOUND_JEMALLOC;
    }
}

static bool may_be_record(const Jemalloc *jemalloc, Addr address)
{
    const HeapSpan *span =
        address % RECORD_ALIGNMENT ? NULL : heaps_span_at(jemalloc->heaps, address);

    return span && span->kind == SPAN_OF_HOLDERS;
}

static void look_for_leaf(Addr address, Addr word, void *data)
{
    Jemalloc *jemalloc = data;

    (void)address;
    if (may_be_record(jemalloc, word))
        array_add(jemalloc->leaves, &word);
}

typedef struct {
    Jemalloc *jemalloc;
    Addr start;
    unsigned page_bits;
    size_t entries, entry_bytes;
    ULong hits, misses;
} Leaf;

/* A thread that was just splitting or joining extents leaves a few entries wrong. */
static bool has_too_many(ULong misses, ULong hits)
{
    return misses > 4 + hits / 256;
}

/* A 64-bit entry has flags above and below the address. An extent is taken at its first page. */
static void take_entry(Addr address, Addr word, void *data)
{
    Leaf *leaf = data;
    Jemalloc *jemalloc = leaf->jemalloc;
    Addr record = ROUND_DOWN(word & (Addr)((1ULL << 48) - 1), RECORD_ALIGNMENT);

    if ((address - leaf->start) % leaf->entry_bytes || !record ||
        has_too_many(leaf->misses, leaf->hits))
        return;

    Extent extent = may_be_record(jemalloc, record) ? extent_of(jemalloc, record) : (Extent){0};
    size_t page =
        ((address - leaf->start) / leaf->entry_bytes - (extent.first_block >> leaf->page_bits)) %
        leaf->entries;

    extent.start = ROUND_DOWN(extent.first_block, 1UL << leaf->page_bits);
    extent.size = ROUND_DOWN(extent.size, 1UL << leaf->page_bits);
    if (page >= extent.size >> leaf->page_bits || extent.start + extent.size < extent.start) {
        leaf->misses++;
    } else if (!page) {
        array_add(jemalloc->extents, &extent);
        leaf->hits++;
    }
}

/* The tree has two levels, which share the bits of a page's number. */
static bool try_leaf(Jemalloc *jemalloc, Addr start, unsigned page_bits, size_t entry_bytes)
{
    unsigned bits = (jemalloc->word == 8 ? 48 : 32) - page_bits;
    Leaf leaf = {jemalloc, start, page_bits, 1UL << (bits - bits / 2), .entry_bytes = entry_bytes};
    size_t count = array_size(jemalloc->extents);
    Addr end = start + leaf.entries * entry_bytes;

    for (Addr at = start; at < end && !has_too_many(leaf.misses, leaf.hits); at += SMALLEST_PAGE)
        heaps_each_word_in(jemalloc->heaps, at, MIN(at + SMALLEST_PAGE, end), take_entry, &leaf);
    if (leaf.hits <= leaf.misses || has_too_many(leaf.misses, leaf.hits)) {
        array_truncate(jemalloc->extents, count);
        return false;
    }
    jemalloc->page_bits = page_bits;
    return true;
}

/* A 32-bit entry has three fields up to 5.2. */
static void read_leaves(Jemalloc *jemalloc)
{
    const Addr *leaves = jemalloc->leaves->elements;

    array_sort_by(jemalloc->leaves, 0);
    for (size_t i = 0; i < array_size(jemalloc->leaves); i++) {
        bool is_done = i && leaves[i] == leaves[i - 1];

        progress_report("reading the list of blocks", i, array_size(jemalloc->leaves));
        for (unsigned page_bits = 12; page_bits <= 16 && !is_done; page_bits += 2)
            is_done = (!jemalloc->page_bits || jemalloc->page_bits == page_bits) &&
                      (try_leaf(jemalloc, leaves[i], page_bits, 8) ||
                       (jemalloc->word == 4 && try_leaf(jemalloc, leaves[i], page_bits, 12)));
    }
    ARRAY_SORT_BY(Extent, jemalloc->extents, start);
}

/* After a tiny class and the first four steps, each doubling has four classes. */
static ULong size_of_class(unsigned class, size_t quantum)
{
    enum { TINY = 8, LAST_DOUBLING = 48 };

    if (quantum > TINY && class -- == 0)
        return TINY;
    return class < 4 ? (class + 1) * quantum
                     : (ULong)(5 + class % 4) * quantum << MIN(class / 4 - 1, LAST_DOUBLING);
}

typedef struct {
    bool is_used, is_slab;
    ULong size; /* Of its class. */
    unsigned free_count;
} Contents;

static Contents contents_of(const Jemalloc *jemalloc, const Layout *layout, const Extent *extent)
{
    unsigned class_bits = jemalloc->word == 8 ? 8 : 7;
    ULong bits = extent->bits >> layout->version->state_shift;
    ULong class = bits >> layout->version->state_bits;

    return (Contents){bits % (1U << layout->version->state_bits) == 0, extent->bits >> SLAB_BIT & 1,
                      size_of_class(class % (1U << class_bits), layout->quantum),
                      (class >> class_bits) % (1U << (jemalloc->page_bits - 2))};
}

enum { MOST_REGIONS = (1 << 16) / 8 };

/* A slab is the fewest pages that its blocks fill exactly. Gives how many they are, or 0 if its
 * record disagrees with itself. */
static size_t read_slab(const Jemalloc *jemalloc, const Layout *layout, const Extent *extent,
                        uint8_t free_bits[MOST_REGIONS / 8])
{
    Contents contents = contents_of(jemalloc, layout, extent);
    size_t count = (1ULL << jemalloc->page_bits) >>
                   MIN((unsigned)__builtin_ctzll(contents.size), jemalloc->page_bits);
    unsigned free_count = 0;

    if (extent->size % count || extent->size / count != contents.size ||
        !jemalloc->process->read(jemalloc->process, extent->record + layout->bitmap, free_bits,
                                 (count + 7) / 8))
        return 0;
    for (size_t i = 0; i < count; i++)
        free_count += free_bits[i / 8] >> i % 8 & 1;
    return free_count == contents.free_count ? count : 0;
}

/* Mostly an extent has a page more than its block, which can then start anywhere in the first. From
 * 5.3.1 a block is rounded up only to pages. */
static bool is_large_block(const Jemalloc *jemalloc, const Extent *extent, ULong class_size)
{
    return extent->size <= class_size + (1U << jemalloc->page_bits) &&
           extent->size > class_size / 4 * 3;
}

/* How many slabs check out, or 0 if too many extents do not. */
static ULong score_of(const Jemalloc *jemalloc, const Layout *layout)
{
    uint8_t free_bits[MOST_REGIONS / 8];
    ULong hits = 0;
    ULong misses = 0;

    for (size_t i = 0; i < array_size(jemalloc->extents) && !has_too_many(misses, hits); i++) {
        const Extent *extent = array_at(jemalloc->extents, i);
        Contents contents = contents_of(jemalloc, layout, extent);

        if (contents.is_used && contents.is_slab && read_slab(jemalloc, layout, extent, free_bits))
            hits++;
        else if (contents.is_used)
            misses += contents.is_slab || !is_large_block(jemalloc, extent, contents.size);
    }
    return has_too_many(misses, hits) || hits <= misses ? 0 : hits - misses;
}

/* It has no version if none checks out. */
static Layout best_layout(const Jemalloc *jemalloc)
{
    size_t first_bitmap = 8 + 7 * jemalloc->word;
    size_t last_bitmap = jemalloc->word == 8 ? first_bitmap : 48;
    Layout best = {0};
    ULong best_score = 0;

    for (const Version *version = versions; version < versions + COUNT_OF(versions); version++) {
        for (size_t quantum = 8; quantum <= 16; quantum *= 2) {
            for (size_t bitmap = first_bitmap; bitmap <= last_bitmap; bitmap += 4) {
                Layout layout = {version, quantum, bitmap};
                ULong score = score_of(jemalloc, &layout);

                best = score > best_score ? layout : best;
                best_score = MAX(best_score, score);
            }
        }
    }
    return best;
}

static size_t padding_of_large(const Jemalloc *jemalloc, const Layout *layout)
{
    for (size_t i = 0; i < array_size(jemalloc->extents); i++) {
        const Extent *extent = array_at(jemalloc->extents, i);
        Contents contents = contents_of(jemalloc, layout, extent);

        if (contents.is_used && !contents.is_slab &&
            (extent->first_block != extent->start || extent->size > contents.size))
            return 1UL << jemalloc->page_bits;
    }
    return 0;
}

/* False if it does not check out. */
static bool add_blocks(Jemalloc *jemalloc, const Layout *layout, const Extent *extent,
                       size_t padding)
{
    Contents contents = contents_of(jemalloc, layout, extent);
    uint8_t free_bits[MOST_REGIONS / 8];

    if (!contents.is_used)
        return true;
    if (heaps_unclaimed_end(jemalloc->heaps, extent->start) - extent->start < extent->size)
        return false;
    if (!contents.is_slab) {
        if (!is_large_block(jemalloc, extent, contents.size) || extent->size <= padding)
            return false;
        heaps_add_block(jemalloc->heaps, extent->first_block, extent->size - padding);
        return true;
    }

    size_t count = read_slab(jemalloc, layout, extent, free_bits);

    for (size_t i = 0; i < count; i++) {
        if (!(free_bits[i / 8] >> i % 8 & 1))
            heaps_add_block(jemalloc->heaps, extent->start + i * contents.size, contents.size);
    }
    return count;
}

/* An extent that does not check out stays a root, so what it holds is not lost. */
static void take_extents(Jemalloc *jemalloc, const Layout *layout)
{
    size_t padding = padding_of_large(jemalloc, layout);
    Heaps *heaps = jemalloc->heaps;
    ULong misses = 0;

    for (size_t i = 0; i < array_size(jemalloc->extents); i++) {
        const Extent *extent = array_at(jemalloc->extents, i);

        progress("reading the list of blocks", i, array_size(jemalloc->extents));
        if (i && extent[-1].record == extent->record)
            continue;
        if (add_blocks(jemalloc, layout, extent, padding)) {
            heaps_claim(heaps, extent->start, extent->start + extent->size, SPAN_OF_BLOCKS);
            continue;
        }
        heaps->doubt =
            text_format("jemalloc's record of the extent at 0x%lX is wrong", extent->start);
        if (has_too_many(++misses, i))
            heaps_note_damage(heaps, "%s", heaps->doubt);
    }
}

void jemalloc_read(Heaps *heaps)
{
    Jemalloc jemalloc = {heaps, heaps->process, heaps->process->word_bytes, NEW_ARRAY(Addr),
                         .extents = NEW_ARRAY(Extent)};

    heaps_each_place(heaps, BASE_ALIGNMENT, look_for_base_block, &jemalloc);
    if (heaps->allocators & FOUND_JEMALLOC) {
        heaps_each_variable(heaps, look_for_leaf, &jemalloc);
        read_leaves(&jemalloc);
    }

    Layout layout = best_layout(&jemalloc);

    if (layout.version) {
        take_extents(&jemalloc, &layout);
        heaps_sort(heaps);
        jemalloc_mark_cached(heaps, layout.version == &versions[COUNT_OF(versions) - 1]);
    } else if (heaps->allocators & FOUND_JEMALLOC) {
        heaps_note_damage(heaps, "jemalloc's records are %s",
                          heaps->is_partial ? "not all there, and only they say where blocks are"
                                            : "those of no version from 5.0 to 5.3");
    }
    array_delete(jemalloc.leaves);
    array_delete(jemalloc.extents);
}

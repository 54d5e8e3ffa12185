#include "record/scan/scan.h"

#include "core/base/progress.h"
#include "core/graph/builder.h"
#include "record/heap/epochs.h"
#include "record/heap/heap.h"
#include "record/process/memory.h"
#include "record/scan/block_numbers.h"
#include "record/scan/interior.h"
#include "record/scan/python.h"

/* In a large heap each lookup misses the cache, so a block's start this many blocks early. */
enum { LOOK_AHEAD = 16 };

/* A larger block may have pages that were never touched. */
enum { LARGEST_PLAIN = 16383 };

typedef struct {
    Block block;
    BlockTraits traits;
    bool is_plain; /* It is small, and can be read with no check. */
} Waiting;

typedef struct {
    ScanOptions options;
    GraphSink *sink;
    Ranks ranks;
    Classes *classes;
    PythonTypes *python; /* Or NULL. */

    Waiting waiting[LOOK_AHEAD];
    unsigned met, scanned;
    Addr plain_end; /* Nearly all blocks lie in a few large mappings, and need no check each. */

    ULong words_read; /* Of large blocks and of roots. */
    RootArea *area;
    Root root; /* The latest that the sink has been given. */
    bool has_root;
} Scan;

/* False if the word is no pointer. */
static inline bool read_pointer(Scan *scan, const Addr *word, Pointer *pointer)
{
    Addr value = *word & scan->options.pointer_mask;

    if (LIKELY(!ranks_may_hold(&scan->ranks, value)))
        return false;
    *pointer = (Pointer){.address = (Addr)word};
    if ((pointer->target = ranks_find(&scan->ranks, value, &pointer->inside)) == NO_NODE)
        return false;
    if (UNLIKELY(heap_observers))
        pointer->stored_in = observers_stored_in((Addr)word);
    if (scan->python && scan->ranks.blocks[pointer->target].is_collectable &&
        python_is_collectors_link(word))
        return false;
    Addr start = value - pointer->inside;
    pointer->is_firm =
        !pointer->inside || scan->ranks.blocks[pointer->target].is_collectable ||
        interior_pointer_holds(value, start, ranks_size(&scan->ranks, pointer->target, start),
                               scan->options.heuristics, scan->classes);
    return true;
}

static void scan_block_words(const Addr *words, size_t count, void *data)
{
    Scan *scan = data;
    Pointer pointer;

    for (size_t i = 0; i < count; i++) {
        if (read_pointer(scan, &words[i], &pointer))
            scan->sink->pointer(scan->sink, &pointer);
    }
}

typedef struct {
    Scan *scan;
    WordsVisitor visit;
    void *data;
} Reading;

static void read_run(Addr start, Addr end, void *data)
{
    enum { WORDS_BETWEEN_REPORTS = 1 << 20 };
    const Reading *reading = data;
    Scan *scan = reading->scan;

    memory_each_word(start, end, reading->visit, reading->data);
    if ((scan->words_read += (end - start) / sizeof(Addr)) >= WORDS_BETWEEN_REPORTS) {
        scan->words_read = 0;
        progress_report(scan->area ? "scanning roots" : "scanning blocks", scan->scanned,
                        scan->ranks.count);
    }
}

static void each_written_word(Scan *scan, Addr start, Addr end, WordsVisitor visit, void *data)
{
    if (start < end)
        process_each_written_run(scan->ranks.arena, start, end, read_run,
                                 &(Reading){scan, visit, data});
}

static void take_word(const Addr *words, size_t count, void *word)
{
    (void)count;
    *(Addr *)word = *words;
}

static const char *class_of(Scan *scan, const Waiting *next)
{
    Addr start = next->block.start;
    Addr word = 0;

    if (!scan->options.finds_classes || next->block.size < sizeof(Addr))
        return NULL;
    if (next->is_plain)
        word = *(const Addr *)start;
    else
        each_written_word(scan, start, start + sizeof word, take_word, &word);
    VirtualTable table = classes_look_up(scan->classes, word);
    if (!table.class && scan->python)
        return python_class_of(scan->python, &next->block);
    return table.offset == 0 ? table.class : NULL;
}

/* The program may use the padding too, which malloc_usable_size tells it of. */
static size_t usable_size(const Block *block)
{
    return block->size + block->padding;
}

static void scan_next_block(Scan *scan)
{
    const Waiting *next = &scan->waiting[scan->scanned % LOOK_AHEAD];
    const Block *block = &next->block;
    const Site *site = site_by_id(block->owner.site);
    Origin origin = {site->context, class_of(scan, next), next->traits.is_collectable,
                     .is_ignored = site->ignored && !scan->options.ignores_nothing &&
                                   !site_is_pools(block->owner.site)};

    progress("scanning blocks", scan->scanned++, scan->ranks.count);
    scan->sink->block(scan->sink,
                      &(BlockFacts){block->start, block->size, origin, epoch_of(block)});
    if (next->traits.pool_site)
        scan->sink->note(
            scan->sink,
            &(Note){NOTE_IN_POOL, site_by_id(next->traits.pool_site)->context, .amount = 1});
    TELL_OBSERVERS(scanned, block, scan->sink);
    if (!scan->options.finds_pointers || next->traits.holds_no_pointers)
        return;
    if (next->is_plain)
        scan_block_words((const Addr *)block->start, usable_size(block) / sizeof(Addr), scan);
    else
        each_written_word(scan, block->start, block->start + usable_size(block), scan_block_words,
                          scan);
}

static void start_lookups(const Scan *scan, const Block *block)
{
    enum { WORDS = 4 };
    const Ranks *ranks = &scan->ranks;

    for (unsigned i = 0; i < MIN(WORDS, block->size / sizeof(Addr)); i++) {
        Addr value = ((const Addr *)block->start)[i] & scan->options.pointer_mask;
        const unsigned *page = ranks_may_hold(ranks, value) ? ranks_of_page(ranks, value) : NULL;

        if (page)
            __builtin_prefetch(&ranks->blocks[ranks_guess(page, value)]);
    }
}

static void meet_block(const Block *block, const ForeignHeap *heap, void *data)
{
    Scan *scan = data;

    if (scan->met - scan->scanned == LOOK_AHEAD)
        scan_next_block(scan);
    if (block->start >= scan->plain_end)
        scan->plain_end = process_plain_memory_end(block->start);
    bool is_plain = block->size <= LARGEST_PLAIN &&
                    block->start + usable_size(block) <= scan->plain_end &&
                    IS_WORD_ALIGNED(block->start);
    scan->waiting[scan->met++ % LOOK_AHEAD] =
        (Waiting){*block, foreign_traits(heap, block->start), is_plain};
    if (is_plain)
        start_lookups(scan, block);
}

static void scan_root_words(const Addr *words, size_t count, void *data)
{
    Scan *scan = data;
    Pointer pointer;
    Root root;

    for (size_t i = 0; i < count; i++) {
        if (!read_pointer(scan, &words[i], &pointer) ||
            !process_describe_word(scan->area, &words[i], &root, &pointer.variable))
            continue;
        if (!scan->has_root || !roots_are_one(&root, &scan->root))
            scan->sink->root(scan->sink, &root);
        scan->root = root;
        scan->has_root = true;
        pointer.address = scan->area->is_copy ? 0 : pointer.address;
        scan->sink->pointer(scan->sink, &pointer);
    }
}

/* Blocks of a foreign heap can lie in root memory, and are no roots themselves. */
static void scan_area(RootArea *area, void *data)
{
    Scan *scan = data;
    Addr from = area->start;

    scan->area = area;
    if (area->is_copy) {
        scan_root_words((const Addr *)from, (area->end - from) / sizeof(Addr), scan);
        return;
    }
    for (Addr start, end; ranks_next_block(&scan->ranks, from, area->end, &start, &end); from = end)
        each_written_word(scan, from, start, scan_root_words, scan);
    each_written_word(scan, from, area->end, scan_root_words, scan);
}

void scan_heap(Arena *arena, ScanOptions options, GraphSink *sink)
{
    pools_are_hidden = options.hides_pools;
    Scan scan = {options, sink, ranks_collect(arena), .classes = NEW_IN(arena, Classes, 1)};

    TELL_OBSERVERS(before_scan);
    scan.python = python_is_present ? NEW_IN(arena, PythonTypes, 1) : NULL;
    sink->start(sink, scan.ranks.count, sizeof(Addr));
    each_inner_block(arena, meet_block, &scan);
    while (scan.scanned < scan.met)
        scan_next_block(&scan);
    if (scan.ranks.count && options.finds_pointers)
        process_each_root_area(arena, scan_area, &scan);
    arena_free(arena, scan.classes);
    ranks_destroy(&scan.ranks);
    pools_are_hidden = false;
}

Graph *scan_into_graph(Arena *arena, ScanOptions options)
{
    GraphBuilder builder = graph_builder(arena);

    scan_heap(arena, options, &builder.sink);
    builder.graph->trusts_offsets = options.heuristics & HEURISTIC_OFFSETS;
    return graph_finish(&builder);
}

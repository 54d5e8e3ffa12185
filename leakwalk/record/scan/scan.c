#include "record/scan/scan.h"

#include "core/base/progress.h"
#include "core/blame/loader.h"
#include "core/graph/builder.h"
#include "record/heap/heap.h"
#include "record/scan/block_numbers.h"
#include "record/scan/interior.h"
#include "record/scan/python_blocks.h"

/* In a large heap each lookup misses the cache, so a block's start this many blocks early. */
enum { LOOK_AHEAD = 16 };

/* A larger block may have pages that were never touched. */
enum { LARGEST_PLAIN = 16383 };

typedef struct {
    Block block;
    BlockTraits traits;
    const uint8_t *bytes; /* If it is small and lies in the window. Otherwise NULL. */
} Waiting;

typedef struct {
    Process *process;
    ScanOptions options;
    GraphSink *sink;
    BlockNumbers numbers;
    Classes *classes;
    Interiors interiors;
    PythonBlocks *python; /* Or NULL. */

    Waiting waiting[LOOK_AHEAD];
    unsigned met, scanned;
    Window window;    /* Nearly all blocks lie in a few large mappings, and need no check each. */
    ULong bytes_read; /* Of large blocks and of roots. */

    RootArea *area;
    const PythonVariable *variable; /* Whose word is the area, or NULL. */
    Root root;                      /* The latest that the sink has been given. */
    bool has_root;
} Scan;

/* On x86 the loader keeps how many cycles it took, which can be an address in Valgrind's heap. Its
 * true interior pointers are to blocks of its own. */
static bool is_loaders_number(const Scan *scan, const Root *root, Addr value)
{
    Block block;

    return root->kind == ROOT_GLOBAL && object_is_loader(root->object) &&
           scan->process->block_holding(scan->process, value, &block) && block.owner.site &&
           !context_is_in_loader(site_by_id(block.owner.site)->context);
}

/* Gives the sink the root of a word, if that is a new one. False if the word is a constant. */
static bool take_root(Scan *scan, Addr value, Pointer *pointer)
{
    Root root;

    if (scan->variable)
        root = scan->variable->root;
    else if (!scan->process->describe_word(scan->area, pointer->address, value, &root,
                                           &pointer->variable))
        return false;
    if (!pointer->is_firm && is_loaders_number(scan, &root, value))
        return false;
    if (!scan->has_root || !roots_are_one(&root, &scan->root))
        scan->sink->root(scan->sink, &root);
    scan->root = root;
    scan->has_root = true;
    if (scan->area->registers)
        pointer->address = 0;
    return true;
}

/* Gives a block's word its name. False if the word holds nothing. */
static bool take_pythons_word(Scan *scan, Addr word, Pointer *pointer)
{
    const PythonBlock *target = &scan->python->blocks[pointer->target];
    const PythonWord *known =
        scan->area ? NULL : python_blocks_word(scan->python, pointer->address);

    if (target->class && target->owner != NO_NODE)
        return !scan->area && target->owner == scan->scanned - 1;
    if (known)
        return (pointer->variable = known->name) != NULL;
    if (scan->variable)
        return true;
    if (scan->area && python_blocks_is_unused(scan->python, pointer->address))
        return false;
    return !scan->numbers.blocks[pointer->target].is_collectable ||
           !python_is_collectors_link(scan->process, pointer->address, word);
}

/* Python points at an object's header, with at most some flags. With 32 bits, many a hash seems to
 * point into one. */
static bool misses_object(const Scan *scan, const Pointer *pointer)
{
    enum { FLAGS = 3 };
    const PythonBlock *target = &scan->python->blocks[pointer->target];

    return !scan->area && scan->python->blocks[scan->scanned - 1].class && target->is_object &&
           pointer->inside - (size_t)target->object_word * scan->process->word_bytes > FLAGS;
}

/* Takes a word whose value lies among the blocks. */
static inline __attribute__((always_inline)) void take_word(Scan *scan, Addr address, Addr word)
{
    Addr value = word & scan->options.pointer_mask;
    Process *process = scan->process;
    Pointer pointer = {.address = address};

    if ((pointer.target = numbers_find(&scan->numbers, value, &pointer.inside)) == NO_NODE)
        return;

    bool is_collectable = scan->numbers.blocks[pointer.target].is_collectable;
    Addr start = value - pointer.inside;

    if (UNLIKELY(process->stored_in))
        pointer.stored_in = process->stored_in(address);
    if (scan->python && !take_pythons_word(scan, word, &pointer))
        return;
    pointer.is_firm = !pointer.inside || is_collectable ||
                      interior_pointer_holds(&scan->interiors, pointer.target, start, value);
    if (scan->python && pointer.inside && misses_object(scan, &pointer))
        pointer.is_firm = false;
    if (!scan->area || take_root(scan, word, &pointer))
        scan->sink->pointer(scan->sink, &pointer);
}

static inline __attribute__((always_inline)) void
scan_words_of(unsigned word_bytes, Scan *scan, Addr start, const uint8_t *bytes, size_t count)
{
    for (size_t at = -start % word_bytes; at + word_bytes <= count; at += word_bytes) {
        Addr word = word_from(bytes + at, word_bytes);

        if (UNLIKELY(numbers_may_hold(&scan->numbers, word & scan->options.pointer_mask)))
            take_word(scan, start + at, word);
    }
}

/* Each size of word gets a loop of its own. */
static void scan_words(Scan *scan, Addr start, const uint8_t *bytes, size_t count)
{
    if (sizeof(Addr) == 8 && scan->process->word_bytes == 8)
        scan_words_of(8, scan, start, bytes, count);
    else
        scan_words_of(4, scan, start, bytes, count);
}

static void scan_run(Addr start, const uint8_t *bytes, size_t count, void *data)
{
    enum { BYTES_BETWEEN_REPORTS = 8 << 20 };
    Scan *scan = data;

    scan_words(scan, start, bytes, count);
    if ((scan->bytes_read += count) >= BYTES_BETWEEN_REPORTS) {
        scan->bytes_read = 0;
        progress_report(scan->area ? "scanning roots" : "scanning blocks", scan->scanned,
                        scan->numbers.count);
    }
}

static void each_written_run(Scan *scan, Addr start, Addr end, BytesVisitor visit, void *data)
{
    if (start < end)
        scan->process->each_written_run(scan->process, scan->numbers.arena, start, end, visit,
                                        data);
}

static void copy_word(Addr start, const uint8_t *bytes, size_t count, void *word)
{
    (void)start;
    memcpy(word, bytes, count);
}

/* Of the block that is being scanned. NULL unless that is Python's. */
static const PythonBlock *pythons_block(const Scan *scan)
{
    const PythonBlock *block = scan->python ? &scan->python->blocks[scan->scanned - 1] : NULL;

    return block && block->class ? block : NULL;
}

static const char *class_of(Scan *scan, const Waiting *next)
{
    unsigned word_bytes = scan->process->word_bytes;
    Addr start = next->block.start;
    Addr word = 0;

    if (pythons_block(scan))
        return pythons_block(scan)->class;
    if (!scan->options.finds_classes || next->block.size < word_bytes || (start & (word_bytes - 1)))
        return NULL;
    if (next->bytes)
        word = word_from(next->bytes, word_bytes);
    else
        each_written_run(scan, start, start + word_bytes, copy_word, &word);

    VirtualTable table = classes_look_up(scan->classes, word);

    return table.offset == 0 ? table.class : NULL;
}

/* The program may use the padding too, which malloc_usable_size tells it of. */
static size_t usable_size(const Block *block)
{
    return block->size + block->padding;
}

static Origin origin_of(Scan *scan, const Waiting *next)
{
    SiteId id = next->block.owner.site;
    Origin origin = {CONTEXT_CUT, class_of(scan, next),
                     .is_collectable = next->traits.is_collectable && !next->traits.must_be_freed};

    if (pythons_block(scan) && pythons_block(scan)->is_object &&
        python_is_immortal(scan->process, &next->block))
        origin.is_collectable = true;
    if (LIKELY(id)) {
        origin.context = site_by_id(id)->context;
        origin.is_ignored =
            site_by_id(id)->ignored && !scan->options.ignores_nothing && !site_is_pools(id);
    } else if (scan->process->describe_block) {
        scan->process->describe_block(scan->process, &next->block, next->bytes, &origin);
    }
    return origin;
}

static void scan_contents(Scan *scan, const Waiting *next)
{
    const PythonBlock *python = pythons_block(scan);
    size_t word_bytes = scan->process->word_bytes;
    Addr start = next->block.start;
    size_t from = 0, to = usable_size(&next->block);

    if (UNLIKELY(python)) {
        to = python->end_word == PYTHON_ALL_WORDS ? to : MIN(python->end_word * word_bytes, to);
        from = MIN(python->first_word * word_bytes, to);
    }
    if (next->bytes)
        scan_words(scan, start + from, next->bytes + from, to - from);
    else
        each_written_run(scan, start + from, start + to, scan_run, scan);
}

static void scan_next_block(Scan *scan)
{
    const Waiting *next = &scan->waiting[scan->scanned % LOOK_AHEAD];
    const Block *block = &next->block;
    const Process *process = scan->process;

    progress("scanning blocks", scan->scanned++, scan->numbers.count);
    scan->sink->block(scan->sink, &(BlockFacts){block->start, block->size, origin_of(scan, next),
                                                process->epoch_of(block)});
    if (next->traits.pool_site)
        scan->sink->note(
            scan->sink,
            &(Note){NOTE_IN_POOL, site_by_id(next->traits.pool_site)->context, .amount = 1});
    if (UNLIKELY(process->add_notes))
        process->add_notes(block, scan->sink);
    if (scan->options.finds_pointers && !next->traits.holds_no_pointers)
        scan_contents(scan, next);
}

static void scan_waiting_blocks(Scan *scan)
{
    while (scan->scanned < scan->met)
        scan_next_block(scan);
}

static void start_lookups(const Scan *scan, const uint8_t *bytes, size_t size)
{
    enum { WORDS = 4 };
    const BlockNumbers *numbers = &scan->numbers;
    size_t word_bytes = scan->process->word_bytes;

    for (size_t at = 0; at + word_bytes <= MIN(WORDS * word_bytes, size); at += word_bytes) {
        Addr value = word_from(bytes + at, word_bytes) & scan->options.pointer_mask;
        const unsigned *page =
            numbers_may_hold(numbers, value) ? numbers_of_page(numbers, value) : NULL;

        if (page)
            __builtin_prefetch(&numbers->blocks[numbers_guess(page, value)]);
    }
}

/* NULL unless the block is small, and in plain memory. */
static const uint8_t *bytes_of(Scan *scan, const Block *block)
{
    Addr end = block->start + usable_size(block);

    if (block->size > LARGEST_PLAIN)
        return NULL;
    if (UNLIKELY(end > scan->window.end)) {
        scan_waiting_blocks(scan);
        scan->window = scan->process->window_at(scan->process, block->start);
    }
    return end <= scan->window.end ? scan->window.bytes + (block->start - scan->window.start)
                                   : NULL;
}

static void meet_block(const Block *block, BlockTraits traits, void *data)
{
    Scan *scan = data;
    const uint8_t *bytes = bytes_of(scan, block);

    if (scan->met - scan->scanned == LOOK_AHEAD)
        scan_next_block(scan);
    scan->waiting[scan->met++ % LOOK_AHEAD] = (Waiting){*block, traits, bytes};
    if (bytes)
        start_lookups(scan, bytes, block->size);
}

/* Blocks of a foreign heap can lie in root memory, and are no roots themselves. */
static void scan_area(RootArea *area, void *data)
{
    Scan *scan = data;
    Addr from = area->start;

    scan->area = area;
    if (area->registers) {
        scan_words(scan, 0, area->registers, area->end);
        return;
    }
    for (Addr start, end; numbers_next_block(&scan->numbers, from, area->end, &start, &end);
         from = end)
        each_written_run(scan, from, start, scan_run, scan);
    each_written_run(scan, from, area->end, scan_run, scan);
}

static void scan_python_variables(Scan *scan)
{
    const Array *variables = scan->python->names->variables;

    for (size_t i = 0; i < array_size(variables); i++) {
        scan->variable = array_at(variables, i);

        Addr word = process_word(scan->process, scan->variable->place);

        scan_area(&(RootArea){0, scan->process->word_bytes, &word}, scan);
    }
    scan->variable = NULL;
    scan->area = NULL;
}

void scan_process(Process *process, Arena *arena, ScanOptions options, GraphSink *sink)
{
    Scan scan = {process, options, sink, numbers_collect(process, arena),
                 .classes = NEW_IN(arena, Classes, 1)};

    scan.classes->process = process;
    scan.interiors = (Interiors){&scan.numbers, scan.classes, options.heuristics,
                                 NEW_IN(arena, uint8_t, scan.numbers.count)};
    if (process->has_python)
        scan.python = python_blocks_find(&scan.numbers);
    sink->start(sink, scan.numbers.count, process->word_bytes);
    process->each_block(process, arena, meet_block, &scan);
    scan_waiting_blocks(&scan);
    if (scan.python && options.finds_pointers)
        scan_python_variables(&scan);
    if (scan.numbers.count && options.finds_pointers)
        process->each_root_area(process, arena, scan_area, &scan);
    if (scan.python)
        python_blocks_destroy(scan.python);
    arena_free(arena, scan.interiors.layouts);
    arena_free(arena, scan.classes);
    numbers_destroy(&scan.numbers);
}

Graph *scan_into_graph(Scanner scanner, Arena *arena, ScanOptions options)
{
    GraphBuilder builder = graph_builder(arena);

    scanner(arena, options, &builder.sink);
    builder.graph->trusts_offsets = options.heuristics & HEURISTIC_OFFSETS;
    return graph_finish(&builder);
}

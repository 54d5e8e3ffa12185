#include "native/inspect/scanning.h"

#include "core/base/text.h"
#include "core/model/heuristics.h"
#include "core/model/pools.h"
#include "native/inspect/stacks.h"
#include "native/observer/heaps/allocators.h"
#include "native/observer/heaps/jemalloc.h"
#include "native/observer/heaps/pymalloc.h"
#include "native/observer/heaps/sorts.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/memory.h"
#include "native/observer/walking/roots.h"
#include "record/python/objects.h"
#include "record/scan/scan.h"

static struct {
    const Subject *subject;
    Heaps heaps;
    Root mapping; /* The latest. */
} scanned;

static Block block_of(const FoundBlock *found)
{
    return (Block){found->start, .size = found->size};
}

static void each_block(Process *process, Arena *arena, InnerBlockVisitor visit, void *data)
{
    const FoundBlock *all = scanned.heaps.blocks->elements;

    (void)process, (void)arena;
    for (size_t i = 0; i < scanned.heaps.blocks->count; i++) {
        Block block = block_of(&all[i]);

        visit(&block, (BlockTraits){.is_collectable = all[i].use == BLOCK_IS_PYTHONS}, data);
    }
}

static bool block_holding(Process *process, Addr address, Block *block)
{
    const FoundBlock *found = heaps_block_holding(&scanned.heaps, address);

    (void)process;
    if (found)
        *block = block_of(found);
    return found;
}

static Epoch no_epoch(const Block *block)
{
    (void)block;
    return 0;
}

static void each_root_area(Process *process, Arena *arena, AreaVisitor visit, void *data)
{
    const Array *threads = scanned.subject->threads;

    (void)arena;
    for (size_t i = 0; i < array_size(threads); i++) {
        const SubjectThread *thread = array_at(threads, i);

        roots_visit_registers(process, thread->id,
                              (RootArea){0, sizeof thread->registers, thread->registers}, visit,
                              data);
    }
    roots_each_in_memory(process, visit, data);
}

static Root root_of_mapping(Addr address)
{
    const Region *region = region_at(surveyed_regions, address);

    if (scanned.mapping.address != region->start || !scanned.mapping.context) {
        const char *name = text_format("the mapping at 0x%lX%s%s", region->start,
                                       *region->path ? ", " : "", region->path);

        scanned.mapping =
            (Root){ROOT_MAPPING, .address = region->start,
                   .context = context_labelled(CONTEXT_ROOT, text_escaped(name, ""), NULL)};
    }
    return scanned.mapping;
}

static bool describe_word(RootArea *area, Addr address, Addr value, Root *root,
                          const char **variable)
{
    if (!roots_describe_word(area, address, value, root, variable))
        return false;
    if (root->kind != ROOT_MAPPING)
        return true;
    *root = root_of_mapping(address);
    return !jemalloc_is_extents_address(address, value) || !heaps_span_at(&scanned.heaps, address);
}

static Process process = {.each_block = each_block,
                          .block_holding = block_holding,
                          .epoch_of = no_epoch,
                          .read = memory_read_bytes,
                          .window_at = memory_window_at,
                          .each_written_run = memory_each_written_run,
                          .is_in_object = roots_is_in_object,
                          .each_root_area = each_root_area,
                          .describe_word = describe_word,
                          .describe_block = sorts_describe_block,
                          .find_symbol = objects_find_symbol,
                          .open_file = proc_open_own_file};

Heaps *scanning_read_heaps(const Subject *subject)
{
    heaps_destroy(&scanned.heaps);
    process.word_bytes = subject->word_bytes;
    scanned.heaps = (Heaps){&process,
                            surveyed_regions,
                            subject->target,
                            subject->missing_bytes > 0,
                            subject->most_bytes,
                            .first_written = memory_first_written,
                            .lacks_files = subject->lacks_files};
    objects_add_mapped(surveyed_regions);
    process.has_python = objects_define(SYMBOL_OF_PYTHON);
    allocators_read(&scanned.heaps);
    return &scanned.heaps;
}

static void scan(Arena *arena, ScanOptions options, GraphSink *sink)
{
    scan_process(&process, arena, options, sink);
    array_delete(scanned.heaps.blocks);
    scanned.heaps.blocks = NULL;
}

/* Python's objects that nothing points to may be cycles that await its collector. So they are
 * garbage, as a pool's blocks are, and so is all that they lead to. */
Graph *scanning_make_graph(const Subject *subject, Arena *arena, Array **stacks)
{
    Heaps *heaps = &scanned.heaps;
    bool has_tags = strcmp(subject->target, "arm64") == 0;

    scanned.subject = subject;
    pools_are_in_use = process.has_python |= (heaps->allocators & FOUND_PYMALLOC) != 0;
    if (process.has_python)
        pymalloc_mark_objects(heaps);
    *stacks = stacks_find(subject, heaps);
    roots_leave_out_heaps(heaps);
    return scan_into_graph(scan, arena,
                           (ScanOptions){HEURISTICS_ALL | HEURISTIC_OFFSETS,
                                         ~(Addr)0 >> (has_tags ? 8 : 0), .finds_classes = true,
                                         .finds_pointers = true});
}

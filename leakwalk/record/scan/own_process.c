#include "record/scan/own_process.h"

#include "record/blocks/all_blocks.h"
#include "record/heap/epochs.h"
#include "record/heap/observers.h"
#include "record/process/memory.h"

static void each_block(Process *process, Arena *arena, InnerBlockVisitor visit, void *data)
{
    (void)process;
    each_inner_block(arena, visit, data);
}

static bool block_holding(Process *process, Addr address, Block *block)
{
    (void)process;
    return any_block_holding(address, block);
}

static bool read_bytes(Process *process, Addr start, void *copy, size_t count)
{
    (void)process;
    return memory_read(start, copy, count);
}

static Window window_at(Process *process, Addr address)
{
    (void)process;
    return (Window){address, process_plain_memory_end(address) ?: address,
                    (const uint8_t *)address};
}

typedef struct {
    BytesVisitor visit;
    void *data;
} Reading;

static void visit_readable(Addr start, Addr end, void *data)
{
    const Reading *reading = data;

    for (Addr run_end; start < end; start = run_end) {
        bool readable;

        run_end = MIN(process_readable_run(start, &readable) - 1, end - 1) + 1;
        if (readable)
            reading->visit(start, (const uint8_t *)start, run_end - start, reading->data);
    }
}

static void each_written_run(Process *process, Arena *arena, Addr start, Addr end,
                             BytesVisitor visit, void *data)
{
    (void)process;
    process_each_written_run(arena, start, end, visit_readable, &(Reading){visit, data});
}

static bool is_in_object(Process *process, Addr address, AddressRange *same)
{
    (void)process;
    return process_is_in_object(address, same);
}

static void each_root_area(Process *process, Arena *arena, AreaVisitor visit, void *data)
{
    (void)process;
    process_each_root_area(arena, visit, data);
}

static void add_notes(const Block *block, GraphSink *sink)
{
    TELL_OBSERVERS(scanned, block, sink);
}

Process own_process = {.word_bytes = sizeof(Addr),
                       .each_block = each_block,
                       .block_holding = block_holding,
                       .epoch_of = epoch_of,
                       .read = read_bytes,
                       .window_at = window_at,
                       .each_written_run = each_written_run,
                       .is_in_object = is_in_object,
                       .each_root_area = each_root_area,
                       .describe_word = process_describe_word};

void own_process_scan(Arena *arena, ScanOptions options, GraphSink *sink)
{
    pools_are_hidden = options.hides_pools;
    if (heap_observers) {
        own_process.add_notes = options.needs_no_notes ? NULL : add_notes;
        own_process.stored_in = observers_stored_in;
    }
    if (own_process.add_notes)
        TELL_OBSERVERS(before_scan);
    scan_process(&own_process, arena, options, sink);
    own_process_end_scan();
}

void own_process_end_scan(void)
{
    pools_are_hidden = false;
}

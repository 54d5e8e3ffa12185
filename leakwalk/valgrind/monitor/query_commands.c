/* The monitor commands that answer in text. */
#include "base/text.h"
#include "heap/foreign.h"
#include "output/memory_map.h"
#include "output/trend_listing.h"
#include "profile/ledger.h"
#include "profile/marks.h"
#include "stacks/capture.h"
#include "tool/commands.h"
#include "tool/monitor.h"

enum { SITES_SHOWN = 10 };

void command_top(HChar *arguments)
{
    ListStyle style = {.most = SITES_SHOWN, .with_stacks = True};

    if (!monitor_count(monitor_word(&arguments), &style.most) || !monitor_no_more(arguments))
        return;
    VG_(gdb_printf)("Live: %'llu B. At the peak: %'llu B.\n", ledger.live.heap, ledger.peak.heap);
    list_sites(VG_(gdb_printf), usage_measure(MEASURE_LIVE), style);
    list_trends(VG_(gdb_printf), style.most);
}

void command_mark(HChar *arguments)
{
    const HChar *name = monitor_word(&arguments) ?: "default";

    if (!monitor_no_more(arguments))
        return;
    if (mark_set(name))
        VG_(gdb_printf)("Marked '%s' at %'llu B.\n", text_escaped(name, ""), ledger.live.heap);
    else
        monitor_error("there are %d marks already; reuse one of their names", MOST_MARKS);
}

void command_growth(HChar *arguments)
{
    ListStyle style = {.most = SITES_SHOWN, .with_stacks = True, .as_growth = True};
    const Mark *mark = monitor_mark_and_count(arguments, &style.most);

    if (!mark)
        return;
    XArray *growth = mark_growth(mark);
    Share net = usage_total(growth);
    VG_(gdb_printf)("Since mark '%s': %s%'lld B in %s%'lld blocks.\n", text_escaped(mark->name, ""),
                    net.bytes < 0 ? "" : "+", net.bytes, net.blocks < 0 ? "" : "+", net.blocks);
    if (list_sites(VG_(gdb_printf), growth, style) == 0)
        VG_(gdb_printf)("No line holds more than it did then.\n");
}

void command_block(HChar *arguments)
{
    Addr address;
    Block block;

    if (!monitor_address(monitor_word(&arguments), &address) || !monitor_no_more(arguments))
        return;
    if (!any_block_holding(address, &block)) {
        VG_(gdb_printf)("0x%lX is in no live block.\n", address);
        return;
    }
    VG_(gdb_printf)("0x%lX is %'lu B into a block of %'lu B at 0x%lX, allocated by thread %u\n",
                    address, address - block.start, block.size, block.start,
                    thread_by_id(block.owner.thread)->serial);
    list_stack(VG_(gdb_printf), view_for_files(site_by_id(block.owner.site)->context));
}

void command_stacks(HChar *arguments)
{
    if (!monitor_no_more(arguments))
        return;
    for (UInt id = 1; id < thread_records.count; id++) {
        ThreadRecord *record = thread_by_id(id);

        if (record->thread) {
            VG_(gdb_printf)("Thread %u \"%s\" (LWP %d):\n", record->serial, thread_name(record),
                            record->kernel_id);
            list_stack(VG_(gdb_printf),
                       view_whole(capture_thread(record->thread), view_options.depth));
        }
    }
}

static Int most_bytes_first(const void *first, const void *second)
{
    const ThreadRecord *one = first;
    const ThreadRecord *other = second;

    return THREE_WAY(other->bytes, one->bytes) ?: THREE_WAY(one->serial, other->serial);
}

void command_threads(HChar *arguments)
{
    if (!monitor_no_more(arguments))
        return;
    XArray *records = NEW_ARRAY(ThreadRecord);
    for (UInt id = 0; id < thread_records.count; id++) {
        if (thread_by_id(id)->thread || thread_by_id(id)->blocks)
            VG_(addToXA)(records, thread_by_id(id));
    }
    array_sort(records, most_bytes_first);
    for (Word i = 0; i < array_size(records); i++) {
        ThreadRecord *record = ARRAY_AT(ThreadRecord, records, i);

        VG_(gdb_printf)("%'14lu B in %'lu block%s from ", record->bytes, record->blocks,
                        plural(record->blocks));
        if (record->serial)
            VG_(gdb_printf)("thread %u \"%s\" (%s)\n", record->serial, thread_name(record),
                            record->thread ? text_format("LWP %d", record->kernel_id) : "ended");
        else
            VG_(gdb_printf)("other threads, or from before the first\n");
    }
    VG_(deleteXA)(records);
}

void command_memory(HChar *arguments)
{
    if (monitor_no_more(arguments))
        memory_map_print(VG_(gdb_printf));
}

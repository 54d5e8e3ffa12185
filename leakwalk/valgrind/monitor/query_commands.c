/* The monitor commands that answer in text. */
#include "core/answers/listing.h"
#include "core/answers/trend_listing.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "record/run/closing_summary.h"
#include "record/run/walk.h"
#include "valgrind/monitor/commands.h"
#include "valgrind/monitor/memory_map.h"
#include "valgrind/monitor/monitor.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/stacks/threads.h"

enum { SITES_SHOWN = 10 };

void command_top(HChar *arguments)
{
    ListStyle style = {.most = SITES_SHOWN, .callers = VG_(clo_backtrace_size) - 1};

    if (!monitor_count(monitor_word(&arguments), &style.most) || !monitor_no_more(arguments))
        return;
    VG_(gdb_printf)("Live: %'llu B. At the peak: %'llu B.\n", heap_ledger.live.heap,
                    heap_ledger.peak.heap);
    Array *live = usage_measure(&heap_ledger, MEASURE_LIVE);
    list_sites(&debugger_output, live, style);
    array_delete(live);
    for (Resource resource = 0; resource < RESOURCES; resource++) {
        History history = recording_history(resource);

        list_trends(&debugger_output, &history, style.most);
    }
}

static void print_verdict(const Graph *graph, void *profile)
{
    Verdict verdict = live_verdict(profile, graph);

    verdict_print(&debugger_output, &verdict);
    verdict_destroy(&verdict);
}

void command_summary(HChar *arguments)
{
    if (!monitor_no_more(arguments))
        return;
    Profile profile = recording_profile(PART_SUMMARY);
    if (walk_heap(&debugger_output, walk_options(), print_verdict, &profile))
        print_verdict(NULL, &profile);
    profile_destroy(&profile);
}

void command_mark(HChar *arguments)
{
    const HChar *name = monitor_word(&arguments) ?: "default";

    if (!monitor_no_more(arguments))
        return;
    if (mark_set(name))
        VG_(gdb_printf)("Marked '%s' at %'llu B.\n", text_escaped(name, ""), heap_ledger.live.heap);
    else
        monitor_error("there are %d marks already; reuse one of their names", MOST_MARKS);
}

/* Nothing if no line has more of it. */
static void list_other_growth(const Mark *mark, ListStyle style)
{
    Array *growth = mark_growth_of(mark, style.resource);
    Share net = usage_total(growth);
    Buffer lines = buffer_start();

    if (list_sites(&lines.out, growth, style))
        print(&debugger_output, "Beside the heap: %s%s %s.\n%s", net.bytes < 0 ? "" : "+",
              text_amount(style.resource, net), resource_names[style.resource].state,
              buffer_text(&lines));
    buffer_destroy(&lines);
    array_delete(growth);
}

void command_growth(HChar *arguments)
{
    ListStyle style = {
        .most = SITES_SHOWN, .callers = VG_(clo_backtrace_size) - 1, .as_growth = True};
    const Mark *mark = monitor_mark_and_count(arguments, &style.most);

    if (!mark)
        return;
    Array *growth = mark_growth(mark);
    Share net = usage_total(growth);
    VG_(gdb_printf)("Since mark '%s': %s%'lld B in %s%'lld blocks.\n", text_escaped(mark->name, ""),
                    net.bytes < 0 ? "" : "+", net.bytes, net.blocks < 0 ? "" : "+", net.blocks);
    if (list_sites(&debugger_output, growth, style) == 0)
        VG_(gdb_printf)("No line holds more of the heap than it did then.\n");
    array_delete(growth);
    for (style.resource = RESOURCE_FIRST_OTHER; style.resource < RESOURCES; style.resource++)
        list_other_growth(mark, style);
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
                    address, address - block.start, (SizeT)block.size, block.start,
                    thread_by_id(block.owner.thread)->serial);
    list_stack(&debugger_output, view_for_files(site_by_id(block.owner.site)->context));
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
            list_stack(&debugger_output,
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
    Array *records = NEW_ARRAY(ThreadRecord);
    for (UInt id = 0; id < thread_records.count; id++) {
        if (thread_by_id(id)->thread || thread_by_id(id)->blocks)
            array_add(records, thread_by_id(id));
    }
    array_sort(records, most_bytes_first);
    for (size_t i = 0; i < array_size(records); i++) {
        ThreadRecord *record = ARRAY_AT(ThreadRecord, records, i);

        VG_(gdb_printf)("%'14lu B in %'lu block%s from ", (SizeT)record->bytes,
                        (SizeT)record->blocks, plural(record->blocks));
        if (record->serial)
            VG_(gdb_printf)("thread %u \"%s\" (%s)\n", record->serial, thread_name(record),
                            record->thread ? text_brief("LWP %d", record->kernel_id) : "ended");
        else
            VG_(gdb_printf)("other threads, or from before the first\n");
    }
    array_delete(records);
}

void command_memory(HChar *arguments)
{
    if (monitor_no_more(arguments))
        memory_map_print(&debugger_output);
}

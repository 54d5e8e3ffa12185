/* Registers the tool with Valgrind, starts its parts in order, and ends the run. */
#include "core/blame/view.h"
#include "record/blocks/slabs.h"
#include "record/heap/heap.h"
#include "record/heap/mappings.h"
#include "record/heap/recording.h"
#include "record/run/ending.h"
#include "record/saving/saving.h"
#include "valgrind/allocator/direct_entry.h"
#include "valgrind/allocator/replacement.h"
#include "valgrind/hooks/address_space.h"
#include "valgrind/hooks/blind_spots.h"
#include "valgrind/hooks/joins.h"
#include "valgrind/hooks/process.h"
#include "valgrind/hooks/requests.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/clock.h"
#include "valgrind/platform/memory_reserve.h"
#include "valgrind/platform/version_check.h"
#include "valgrind/stacks/call_tracer.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/stacks/predictor.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/stacks/threads.h"
#include "valgrind/stacks/verifier.h"
#include "valgrind/track/pointers/pointers.h"
#include "valgrind/track/refs/balances.h"
#include "valgrind/track/refs/refs.h"
#include "valgrind/track/use/use_tracker.h"
#include "valgrind/vgdb/stepping.h"
#include "valgrind/walks/leak_errors.h"
#include "valgrind/walks/name_client.h"
#include "valgrind/walks/walks.h"
#include "valgrind/watch/watcher.h"
#include "valgrind/watch/watchlist.h"
#include "valgrind/watch/wrapper_finder.h"

static SiteVerdict judge_site(ContextId context, Addr *allocator)
{
    Bool is_wrapper;

    if (*allocator)
        *allocator = VG_(redir_do_lookup)(*allocator, &is_wrapper);
    if (watcher_is_inside(VG_(get_running_tid)()))
        return watcher_is_in_pool(VG_(get_running_tid)()) ? SITE_IS_POOLS : SITE_IS_CHUNKS;
    if (!options.heap || (rules_exist(RULE_IGNORE_FN) && view_is_ignored(context)))
        return SITE_IS_IGNORED;
    return SITE_IS_COUNTED;
}

static void start_tracking(UInt tracked)
{
    if (tracked & TRACK_POINTERS) {
        trackers_add(&pointers_tracker);
        name_client_init();
    }
    if (tracked & TRACK_REFS)
        trackers_add(&refs_tracker);
    if (tracked & TRACK_POINTERS && tracked & TRACK_REFS)
        trackers_add(&balances_tracker);
    if (tracked & TRACK_USE)
        trackers_add(&use_tracker);
}

static void add_to_summary(Output *out)
{
    (void)out; /* It is the log. */
    blind_spots_report();
    watchlist_report_unmatched();
    if (capture_options.verify)
        verifier_print_totals();
}

static void start(void)
{
    options_finish();
    version_check();
    memory_reserve_take();
    VG_(clo_keep_debuginfo) = True; /* Or dlclose would take its library's names with it. */

    /* Chasing makes translation a third slower, hides calls, and would run past the entry of a
     * watched function, where the registers must be exact. */
    VG_(clo_vex_control).guest_chase = False;

    contexts_init(options.most_contexts);
    recorder_init();
    if (capture_options.mode == CAPTURE_SHADOW)
        call_tracer_init(options.dropped_callers);
    slabs_init(VG_(clo_alignment));

    clock_init(options.time_unit);
    heap_init(&recording.clock, options.pages_as_heap ? 0 : options.heap_admin, judge_site);
    heap_ledger.counts_frees = VG_(clo_xtree_memory) == Vg_XTMemory_Full;
    threads_init();
    mappings_init(options.pages_as_heap);
    timeline_start(&recording.timeline, &heap_ledger,
                   (TimelineOptions){options.most_snapshots, options.detailed_frequency,
                                     .keeps_every_usage = options.profile_file});

    replacement_init();
    watcher_init();
    start_tracking(recording.run.tracked);
    if (view_options.skips_wrappers && capture_options.mode == CAPTURE_SHADOW &&
        !options.pages_as_heap)
        wrapper_finder_start();
    process_init();
    saving_init();
    walks_init(add_to_summary);
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    block = direct_entry_instrument(closure, block);
    block = trackers_instrument(block);
    block = watcher_instrument(closure->readdr, block);
    block = joins_instrument(closure->readdr, block);
    block = wrapper_finder_instrument(closure->readdr, block);
    block = walks_instrument(closure->readdr, block);
    if (capture_options.mode == CAPTURE_SHADOW)
        block = call_tracer_instrument(block);
    block = clock_instrument(block);
    if (stepping_may_leave(block))
        stepping_hide_target(block);
    else if (capture_options.mode == CAPTURE_SHADOW)
        predictor_add_jump(block);
    return block;
}

static void finish(Int exit_status)
{
    (void)exit_status;
    if (ending_finish() == ENDING_NOT_CHECKED)
        leak_errors_count_missed_check();
    name_client_finish();
}

static void register_tool(void)
{
    VG_(details_name)("Leakwalk");
    VG_(details_version)(PACKAGE_VERSION);
    VG_(details_description)("a heap profiler that records its stacks");
    VG_(details_copyright_author)("Copyright (C) 2026, and GNU GPL'd, by the leakwalk authors.");
    VG_(details_bug_reports_to)("the leakwalk maintainers");
    VG_(details_avg_translation_sizeB)(300);
    VG_(basic_tool_funcs)(start, instrument, finish);
    VG_(needs_client_requests)(requests_handle);
    options_register();
    replacement_register();
    address_space_register();
    process_register(ending_stop_recording);
    leak_errors_register();

    VG_(clo_read_inline_info) = True; /* The core turns it on only for tools that it knows. */
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)

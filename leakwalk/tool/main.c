/* Registers the tool with Valgrind, starts its parts in order, and ends the run. */
#include "blame/view.h"
#include "heap/slabs.h"
#include "output/summary.h"
#include "profile/mappings.h"
#include "profile/timeline.h"
#include "stacks/call_tracer.h"
#include "stacks/capture.h"
#include "stacks/recorder.h"
#include "stacks/verifier.h"
#include "tool/address_space.h"
#include "tool/direct_entry.h"
#include "tool/options.h"
#include "tool/process.h"
#include "tool/replacement.h"
#include "tool/requests.h"
#include "tool/saving.h"

static Bool is_ignored(ContextId context)
{
    return !options.heap || (rules_exist(RULE_IGNORE_FN) && view_is_ignored(context));
}

static void start(void)
{
    options_finish();
    VG_(clo_keep_debuginfo) = True; /* Or dlclose would take its library's names with it. */

    contexts_init(options.most_contexts);
    recorder_init();
    if (capture_options.mode == CAPTURE_SHADOW)
        call_tracer_init(options.dropped_callers);
    slabs_init(VG_(clo_alignment));

    clock_init(options.time_unit);
    sites_init(is_ignored);
    threads_init();
    mappings_init(options.pages_as_heap);
    ledger.admin_bytes = options.pages_as_heap ? 0 : options.heap_admin;
    timeline_init(options.most_snapshots, options.detailed_frequency);

    replacement_init();
    if (options.pages_as_heap)
        replacement_disable();
    process_init();
    saving_init();
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    block = direct_entry_instrument(closure, block);
    if (capture_options.mode == CAPTURE_SHADOW)
        block = call_tracer_instrument(block);
    return clock_instrument(block);
}

/* An empty profile must not pass for a healthy one, so this is said even under -q. */
static void warn_if_unhooked(void)
{
    const HChar *reason =
        all_sites.count > 1 || options.pages_as_heap ? NULL : replacement_failure();

    if (reason)
        VG_(umsg)("Warning: no allocator was hooked, so the profile is empty:\n%s.\n"
                  "--pages-as-heap=yes shows who maps its memory.\n",
                  reason);
}

static void finish(Int exit_status)
{
    (void)exit_status;
    if (VG_(clo_verbosity) > 0)
        summary_print();
    saving_write_final();
    warn_if_unhooked();
    if (rules_exist(RULE_ALLOC_FN) || rules_exist(RULE_ALLOC_OBJ) || rules_exist(RULE_IGNORE_FN)) {
        view_judge_all_calls();
        rules_report_unmatched();
    }
    if (capture_options.verify)
        verifier_print_totals();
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
    process_register();

    VG_(clo_read_inline_info) = True; /* The core turns it on only for tools that it knows. */
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)

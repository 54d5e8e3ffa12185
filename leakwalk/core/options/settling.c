/* What one option implies for another, and which of them conflict. */
#include "core/model/notes.h"
#include "core/options/command_line.h"

enum { USUAL_WHY_SITES = 5 };

static void refuse_if(bool conflicts, const char *option, const char *reason)
{
    if (conflicts)
        platform_refuse_option(option, reason);
}

static void apply_implications(void)
{
    bool shows_tracking = options.tracked & (TRACK_POINTERS | TRACK_REFS);
    bool needs_records = (options.error_status || options.generates_suppressions) &&
                         !(options.pages_as_heap && options.heap);

    options.pages_as_heap &= options.heap;
    options.leak_check = MIN(options.leak_check, LEAK_CHECK_FULL); /* "yes" follows "full". */
    if (!option_was_given("--leak-check") && (shows_tracking || needs_records))
        options.leak_check = LEAK_CHECK_FULL;
    if (!option_was_given("--leak-check") && options.sample_bytes)
        options.leak_check = LEAK_CHECK_NO;
    if (options.xtree_leak || options.writes_xml)
        options.leak_check = LEAK_CHECK_FULL;
    if (options.pages_as_heap && options.leak_check == LEAK_CHECK_SUMMARY)
        options.leak_check = LEAK_CHECK_NO;
    if (!option_was_given("--why") && shows_tracking)
        options.why_sites = USUAL_WHY_SITES;
    if (!options.why_sites &&
        (options.why_at_bytes || options.why_at_peak || options.retention_file))
        options.why_sites = USUAL_WHY_SITES;
}

static void refuse_conflicts(void)
{
    static const char needs_returns[] = "Only --capture=shadow sees a function return.";
    bool lacks_shadow = options.capture != 0;
    int processes =
        !!options.attached_process + !!options.asked_process + !!options.watched_process;

    refuse_if(options.pages_as_heap && options.stacks, "--pages-as-heap=yes",
              "Pages include the stacks, so leave out --stacks=yes.");
    refuse_if(options.verifies_stacks && lacks_shadow, "--verify-stacks=yes",
              "Only --capture=shadow records stacks to verify.");
    refuse_if(options.watches_functions && lacks_shadow, "--heap-fn", needs_returns);
    refuse_if(options.watches_references && !(options.tracked & TRACK_REFS), "--heap-fn",
              "The roles ref and unref need --track=refs.");
    refuse_if(options.tracked && lacks_shadow, "--track", needs_returns);
    refuse_if(options.tracked && options.pages_as_heap, "--track",
              "Only blocks are tracked, so leave out --pages-as-heap.");
    refuse_if(options.pages_as_heap && options_want_walks(), "--pages-as-heap=yes",
              "Only blocks can be walked, so leave out --why and leak checks.");
    refuse_if(options.sample_bytes && options_want_walks(), "--sample",
              "A leak check and --why need every block. Leave out those, or --sample.");
    refuse_if(options.generates_suppressions && options.leak_check != LEAK_CHECK_FULL,
              "--gen-suppressions", "That needs --leak-check=full, and every block.");
    refuse_if(processes > 1, options.asked_process ? "--ask" : "--top",
              "Give only one of --pid, --ask and --top.");
}

void options_settle(void)
{
    apply_implications();
    refuse_conflicts();
    if (options.error_status && (options.sample_bytes || options.pages_as_heap))
        print(platform_log(),
              "Warning: no leak can fail --error-exitcode, since there is no leak check with %s.\n",
              options.sample_bytes ? "--sample" : "--pages-as-heap=yes");
}

void options_settle_change(void)
{
    options.leak_check = MIN(options.leak_check, LEAK_CHECK_FULL);
    if (options.leak_check == LEAK_CHECK_NO)
        return;
    if (options.pages_as_heap) {
        print(platform_log(), "Warning: there is no leak check with --pages-as-heap=yes.\n");
        options.leak_check = LEAK_CHECK_NO;
    } else if (options.xtree_leak) {
        options.leak_check = LEAK_CHECK_FULL;
    }
}

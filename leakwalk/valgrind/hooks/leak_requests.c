#include "valgrind/hooks/leak_requests.h"

#include "core/base/text.h"
#include "record/run/leak_checks.h"
#include "record/run/state.h"
#include "valgrind/options/options.h"

#include <memcheck.h>

static void check_graph(const Graph *graph, void *data)
{
    const LeakCheck *check = data;

    leak_checks_run(platform_log(), graph, *check);
    if (check->prints_summary)
        VG_(umsg)("\n");
}

static void check_leaks(UWord is_quick, UWord delta)
{
    static const LeakChanges by_delta[] = {LEAKS_ANY, LEAKS_INCREASED, LEAKS_CHANGED, LEAKS_NEW};
    LeakCheck check = leak_checks_usual(is_quick != 1);

    check.changes = delta < COUNT_OF(by_delta) ? by_delta[delta] : LEAKS_ANY;
    if (!options.pages_as_heap) {
        leak_checks_walk(walk_log(), check, options.heuristics, check_graph, &check);
        return;
    }
    leak_checks_note_missed(check);
    VG_(umsg)("Warning: the program asked for a leak check, but only blocks can be walked. "
              "Leave out --pages-as-heap=yes.\n");
}

static void store(Addr variable, Long value)
{
    if (VG_(am_is_valid_for_client)(variable, sizeof(UWord), VKI_PROT_WRITE))
        VG_(memcpy)((void *)variable, &(UWord){value}, sizeof(UWord));
    else
        VG_(umsg)("Warning: cannot store a count of leaks at 0x%lX.\n", variable);
}

static Long amount(Loss loss, Bool in_blocks)
{
    return in_blocks ? loss.blocks : loss.bytes;
}

static void count_leaks(const UWord *variables, Bool in_blocks)
{
    /* Not 0, so that a test for no leaks fails, and small enough that the sum of two fits an int.
     */
    enum { NOT_KNOWN = 999999999 };
    const LossBook *book = &run_state.leaks.book;
    const Loss *totals = book->totals;
    Long counts[] = {
        amount(totals[LEAK_DEFINITE], in_blocks) + amount(totals[LEAK_INDIRECT], in_blocks),
        amount(totals[LEAK_POSSIBLE], in_blocks), amount(totals[LEAK_REACHABLE], in_blocks),
        amount(book->suppressed, in_blocks)};

    if (book->is_stale)
        VG_(umsg)("Warning: the latest leak check gave no answer, so the program is told %s for "
                  "each count of leaks.\n",
                  text_number(NOT_KNOWN));
    for (UInt i = 0; i < COUNT_OF(counts); i++)
        store(variables[i], book->is_stale ? NOT_KNOWN : counts[i]);
}

Bool leak_requests_handle(const UWord *arguments)
{
    switch (arguments[0]) {
    case VG_USERREQ__DO_LEAK_CHECK:
        check_leaks(arguments[1], arguments[2]);
        return True;
    case VG_USERREQ__COUNT_LEAKS:
    case VG_USERREQ__COUNT_LEAK_BLOCKS:
        count_leaks(arguments + 1, arguments[0] == VG_USERREQ__COUNT_LEAK_BLOCKS);
        return True;
    default:
        return False;
    }
}

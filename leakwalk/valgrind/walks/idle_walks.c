#include "valgrind/walks/idle_walks.h"

#include "core/answers/idle_text.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/track/use/use_recorder.h"
#include "valgrind/options/options.h"
#include "valgrind/walks/walk.h"

enum { LINES_SHOWN = 3, SPARE_LINES = 5 };

static IdleAnswer at_exit_call;

/* A line is shown if it holds a hundredth of the peak. */
static IdleAnswer rank_lines(UInt most)
{
    UseProfile use = use_recorder_profile();
    IdleAnswer answer =
        idle_in_run(&use, (IdleQuestion){most, .most_chains = 1,
                                         .least_bytes = (Long)heap_ledger.peak.heap / 100});

    use_profile_destroy(&use);
    return answer;
}

static void find_chains(const Graph *graph, void *answer)
{
    idle_find_chains(answer, graph);
}

void idle_walks_at_end(void)
{
    if (!use_is_recorded)
        return;
    use_recorder_stop_clock();
    if (VG_(clo_verbosity) > 0 && (options.leak_check != LEAK_CHECK_NO || options.why_sites)) {
        at_exit_call = rank_lines(LINES_SHOWN + SPARE_LINES);
        walk_heap(walk_log(), walk_options(), find_chains, &at_exit_call);
    }
}

void idle_walks_print(Output *out)
{
    if (!use_is_recorded)
        return;
    IdleAnswer answer = rank_lines(LINES_SHOWN);

    idle_share_chains(&answer, &at_exit_call);
    print(out, "\n");
    idle_print(out, &answer, recording.run.time_unit);
    print(out, "\n");
}

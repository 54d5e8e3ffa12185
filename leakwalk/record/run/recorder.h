/* All that differs between recorders when the heap is walked and when a run ends. */
#pragma once

#include "core/answers/code_reader.h"
#include "core/answers/losses.h"
#include "record/scan/scan.h"

/* A walk that is made elsewhere, on a copy, while the program goes on. Its work can change nothing
 * here. It only writes a result, and gives whether that is whole. */
typedef struct SideWalk SideWalk;
typedef bool (*SideWork)(Output *result, void *data);

typedef struct {
    /* It may abandon the walk, as when the process has died. */
    Scanner scan;
    /* Called after each walk, however that ended, while its arena is still there. Can be NULL. */
    void (*end_walk)(void);
    /* Runs the work. Gives NULL, or the reason that it gave to platform_abandon_walk. */
    const char *(*attempt)(void (*work)(void *data), void *data);
    /* Both can be NULL. The first gives NULL if the caller must walk by itself. The second waits,
     * and gives whether the result is whole. With no place for one, it abandons the walk. */
    SideWalk *(*start_side_walk)(SideWork work, void *data);
    bool (*finish_side_walk)(SideWalk *walk, Output *result);
    /* The one that is scanned. Its memory is read only during a walk, after the scan. */
    Process *process;
    bool knows_blocks_between_walks; /* If not, the same goes for its `block_holding`. */
    bool schedules_looks;            /* It calls holder_walks.h itself, when a look is due. */

    ULong (*free_bytes)(void); /* That a walk can have. NULL if its arena runs out in time. */
    bool (*has_ended)(void);   /* The process. NULL for a recorder that ends with it. */

    /* As a LossBook's. leak_checks_report will do for the first, and the others can be NULL. A
     * report with no number only asks whether its record is suppressed, and must count nowhere. */
    bool (*report_loss)(const LossReport *report, bool prints, bool is_error);
    void (*before_losses)(const LossBook *book);
    void (*after_losses)(const LossBook *book);
    Output *leak_output; /* Where every leak check prints. With NULL, it answers whoever asked. */
    bool reports_in_xml; /* Cycles, totals and types are then not printed. */
    Output *plain_log;   /* The log with no prefix to its lines, for --gen-suppressions. */

    CodeReader code;
    /* The linker's name, interned, of the function that a site called. NULL if it is not known. */
    const char *(*allocator_of)(ContextId site);

    /* A sentence that says how to get whole stacks. NULL if it always gets them. */
    const char *cure_for_cut_stacks;
    /* Prints its own lines after the summary. It is called even under -q, and can be NULL. */
    void (*add_to_summary)(Output *out);
} Recorder;

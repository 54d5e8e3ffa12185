/* Loss records as Valgrind's errors, which brings suppressions, XML and --error-exitcode. */
#pragma once

#include "base/text.h"
#include "blame/view.h"
#include "walk/graph.h"

typedef struct {
    Long bytes, indirect_bytes, blocks;
} Loss;

/* The blocks of one kind whose stacks agree as far as --num-callers. */
typedef struct {
    VgHashNode node;
    LeakKind kind;
    SiteId site; /* One of them. */
    Loss now, before;
    Bool is_suppressed, is_shown;
} LossRecord;

void leak_errors_register(void);

/* Valgrind loads only the suppressions that bear the tool's name, between the two calls. Any
 * earlier and it would also demand ld.so's symbols, as it does for memcheck. */
void leak_errors_pose_as_memcheck(Bool posing);

/* As much of a stack as a record shows. */
View leak_errors_view(ContextId context);

/* The stack that memcheck would have for a site, and that suppressions are matched against. */
ExeContext *leak_errors_stack(SiteId site);

typedef struct {
    const LossRecord *record;
    UInt number, total;
    Bool with_changes;
} LossReport;

/* Gives whether the record is suppressed. */
Bool leak_errors_report(LossReport report, Bool print, Bool count_as_error);

/* " (+12)", or nothing without `with_changes`. */
const HChar *loss_change(Long now, Long before, Bool with_changes);

extern const HChar *const leak_kind_words[LEAK_KINDS];

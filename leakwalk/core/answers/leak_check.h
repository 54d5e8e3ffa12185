/* A leak check: groups a graph's blocks into loss records, reports them, and sums them up. */
#pragma once

#include "walk/graph.h"

typedef enum { LEAKS_ANY, LEAKS_INCREASED, LEAKS_CHANGED } LeakChanges; /* Since the last check. */

typedef struct {
    Bool is_full;
    UInt shown_kinds, error_kinds; /* A bit for each LeakKind. */
    LeakChanges changes;
    UInt most_records;
    Bool with_summary;
    const HChar *xtree_path; /* Or NULL. */
} LeakCheck;

/* Gives NULL, or what went wrong with the execution tree. */
const HChar *leak_check(const Graph *graph, LeakCheck check);

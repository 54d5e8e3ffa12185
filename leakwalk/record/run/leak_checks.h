/* Leak checks of the live process. They share one book, so each can say what has changed. */
#pragma once

#include "core/answers/losses.h"
#include "record/run/walk.h"

void leak_checks_init(void);

/* The check that the options describe. */
LeakCheck leak_checks_usual(bool is_full);

/* A walk that sees the heap as a leak check must, and gives its graph to `work`, as walk_heap does.
 * That is to call leak_checks_run, and the check is missed if it is abandoned before then. */
const char *leak_checks_walk(Output *out, LeakCheck check, unsigned heuristics, WalkWork work,
                             void *data);
void leak_checks_run(Output *out, const Graph *graph, LeakCheck check);

/* The book is stale until the next check. If this one could have found errors, the run fails. */
void leak_checks_note_missed(LeakCheck check);

/* Writes the latest check's records as an execution tree. Gives NULL, or what went wrong. */
const char *leak_checks_write_tree(const char *path, Arena *arena);

/* Gives a profile the leak kinds of a graph, and says which of its lost blocks are suppressed. */
void leak_checks_add_kinds(const Graph *graph, Profile *profile);

/* Whether any of all_suppressions matches. */
bool leak_checks_suppress(const LossRecord *record);

/* A Recorder's `report_loss`, which matches all_suppressions and prints in memcheck's form. */
bool leak_checks_report(const LossReport *report, bool prints, bool is_error);

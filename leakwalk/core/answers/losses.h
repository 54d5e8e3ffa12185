/* A leak check: groups a graph's blocks into loss records, reports them, and sums them up.
 * Garbage and ignored blocks are in no record and no total. */
#pragma once

#include "core/formats/xtree.h"
#include "core/graph/graph.h"
#include "core/model/profile.h"

typedef struct {
    Long bytes, indirect_bytes, blocks;
} Loss;

/* The blocks of one kind whose stacks agree as far as a record shows them. */
typedef struct {
    HashNode node;
    LeakKind kind;
    ContextId context; /* One of them. */
    Loss now, before;
    bool is_suppressed, is_shown;
    const Array *clues; /* Of Clue, or NULL. Good only while the record is reported. */
} LossRecord;

typedef struct {
    const LossRecord *record;
    unsigned number, total;
    bool with_changes;
    Output *out;             /* The check's. */
    const Array *told_clues; /* As a book's. */
} LossReport;

/* Records outlast a check, so that the next can say what has changed. The host knows the
 * suppressions, and fills in the functions. */
typedef struct LossBook {
    /* The same for contexts that share a record: see loss_stack_number. */
    uintptr_t (*number_of_stack)(ContextId context);
    /* Gives whether the record is suppressed. If not, prints and counts it as asked. */
    bool (*report)(const LossReport *report, bool prints, bool is_error);
    /* Called when the records have been filled, and when they have been reported. Can be NULL. */
    void (*before_reports)(const struct LossBook *book);
    void (*after_reports)(const struct LossBook *book);

    bool suggests_tracking; /* After a summary with lost blocks. */
    Array *told_clues;      /* Of Clue: those that a record's text does not repeat. Can be NULL. */
    HashTable records;
    Loss totals[MEMCHECK_KINDS], suppressed; /* Of the latest check. */
    bool is_stale; /* A host sets it before a walk that may be abandoned, and a check clears it. */
} LossBook;

/* Since the last check. A record is new if it had no blocks then. */
typedef enum { LEAKS_ANY, LEAKS_INCREASED, LEAKS_CHANGED, LEAKS_NEW } LeakChanges;

typedef struct {
    bool is_full;
    unsigned shown_kinds, error_kinds; /* A bit for each LeakKind. */
    LeakChanges changes;
    unsigned most_records;
    bool prints_records, prints_cycles, prints_summary;
    /* Its leak kinds stand in for the graph's, and only cycles and clues then need a graph. Can be
     * NULL. */
    const Profile *saved;
} LeakCheck;

void leak_check(Output *out, LossBook *book, const Graph *graph, LeakCheck check);

/* An Array of the LostCycles under the records that the latest check showed, or NULL. */
Array *loss_cycles(LossBook *book, const Graph *graph);

/* The first line of a record, with no line end. It is in memcheck's words, which scripts and
 * editors look for. */
void loss_print_headline(Output *out, const LossReport *report);

/* That line, its stack and its clues. `frames` is as for loss_stack_view. */
void loss_print_record(Output *out, const LossReport *report, unsigned frames);

/* The records of the latest check, in an arena. */
Xtree loss_tree(const LossBook *book, Arena *arena);

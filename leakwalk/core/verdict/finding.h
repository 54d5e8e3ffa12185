/* Some stacks of the program, or one fact about it, that the verdict names. */
#pragma once

#include "core/blame/view.h"
#include "core/model/measures.h"
#include "core/model/use.h"

typedef enum {
    FINDING_LOST,     /* Certain. */
    FINDING_GROWING,  /* Strong evidence: it kept growing under steady work with no end of its own.
                       */
    FINDING_PILED_UP, /* Only a fact: it grew until the work ended. */
    FINDING_PINNED,
    FINDING_UNEXPLAINED, /* Most of what is in RAM is in nothing that is counted. */
    FINDING_HELD,        /* Only a fact, of a process that was not recorded. */
    FINDING_KINDS,
} FindingKind;

typedef struct {
    FindingKind kind;
    Resource resource; /* Of the amount. */
    Measure measure;   /* In which it was found. */
    /* Its context is the largest stack, or CONTEXT_UNKNOWN. It has no blocks if their number is not
     * known. */
    Share amount;
    Array *stacks;         /* The usage that makes up the amount, or NULL. */
    const char *line;      /* Of the largest stack, as a ranking labels it. Or NULL. */
    View headline;         /* The place in that stack that the sentence names. */
    unsigned other_lines;  /* How many more it sums up. */
    bool is_rest;          /* It sums up what the findings before it have left. */
    bool was_freed;        /* As the program ended. */
    Long gain;             /* In the second half of the work. */
    Long telling_gain;     /* What it gained in repeated work or at the very end, as a leak does. */
    Long least_weight;     /* It ranks as if it had at least so many bytes. */
    Long added_blocks;     /* By that half, if most of its blocks are older. Otherwise 0. */
    bool is_steady;        /* It grew under steady work, though that may have been a job's. */
    bool is_in_use;        /* As far as --track=use has shown. */
    bool is_of_one_holder; /* Its stacks have other blocks too, which the amount leaves out. */
    double per_second;     /* How fast it has grown, if steadily. Otherwise 0. */
    bool rate_is_sure;     /* It was taken over long enough to be worth telling. */
    char *sentence;        /* It names the place to fix. */
    SourceFrame *place;    /* That one, or NULL. */
    Array *details;        /* Of char *: sentences, such as what holds it. */

    /* As in a HolderNote. Each is NULL if it is not known. */
    Array *holders;
    const char *stored_in;
    Array *clues;
} Finding;

/* Adds a finding that takes over a usage, which is not empty. Its headline is that of the largest
 * stack. */
Finding *findings_add(Array *findings, FindingKind kind, Measure measure, Array *stacks);

/* A bool for each context: whether it is one of the finding's. Free it with arena_free. */
bool *finding_mark_stacks(const Finding *finding, Arena *arena);

/* A Share for each context. Free it with platform_release. */
Share *usage_by_context(const Array *usage);

/* Takes an Array of UseGroup, and adds the finding's to `bytes`. Use is known of the blocks that
 * are live at the end, and else only of the whole run's. Gives whether nearly all are in use. */
bool finding_sum_use(const Finding *finding, const Array *groups, Long bytes[USE_KINDS]);

/* Drops all but the first so many. */
void findings_truncate(Array *findings, size_t most);
void findings_remove(Array *findings, size_t index);
void findings_delete(Array *findings);

/* Deletes an Array of char *, and its texts. */
void sentences_delete(Array *sentences);

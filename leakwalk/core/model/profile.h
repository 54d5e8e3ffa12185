/* A profile: all that a recorder has counted, with no rule applied. Writers and listings take one,
 * whether it comes from a running program or from a file. */
#pragma once

#include "core/model/history.h"
#include "core/model/measures.h"
#include "core/model/run.h"
#include "core/model/snapshot.h"
#include "core/model/use.h"

/* The rows [first, end) of one of the process's tables. */
typedef struct {
    unsigned first, end;
} Rows;

/* Where a profile's rows start. */
typedef struct {
    unsigned object, call;
    ContextId context;
} FirstRows;

/* The walk whose graph goes with a profile. */
typedef struct {
    const char *moment; /* Such as "near its peak". NULL if there is no graph. */
    ULong heap_bytes;
    const char *failure; /* Why a walk was given up, to follow "because", or NULL. With a graph,
                            that was the later one for the leak kinds. */
    ULong time;          /* As a snapshot's, or 0 if it is not known. */
} WalkNote;

/* What held a stack's blocks at an earlier walk, for when the program has since freed them. */
typedef struct {
    ContextId context;
    Array *holders;        /* Of const char *, interned and escaped: a root, and then each link. */
    const char *stored_in; /* The line that stored the pointers to them, or NULL. */
    Array *clues;          /* Of Clue, or NULL. A file does not have them. */
} HolderNote;

typedef struct {
    Run run;
    Epoch next_epoch; /* Of the first blocks born after the profile was taken, or 0. */
    Rows objects, calls, contexts;
    Array *measures[MEASURES]; /* Usages. NULL for one that the run did not take. */
    /* A usage of the indirectly lost blocks, charged to the definitely lost ones that lead to them.
     * NULL if that is not known. */
    Array *lost_through;
    /* A usage of the definitely lost blocks that the run's suppressions match, or NULL. */
    Array *suppressed;
    Array *snapshots;  /* Of Snapshot, in order of time. Their usages are borrowed. */
    Array *own_usages; /* Of PackedUsage *: those that were made for this profile alone. */
    UseProfile use;
    WalkNote walk;

    /* Each of these is empty in a file of a release that did not record it. */
    Array *readings; /* Of ProcessReading, in order of time. The last is of the profile's own
                        moment. */
    Array *marks;    /* Of MarkNote, oldest first. */
    History histories[RESOURCES]; /* Their usages are borrowed. */
    /* The program ended by itself, and had not been waiting for events. So its work had an end of
     * its own, as a service's has not. */
    bool is_finished_job;
    Array *holder_notes; /* Of HolderNote, oldest first. Borrowed. */
} Profile;

/* Adds MEASURE_LEAKED, if it has the kinds that make that up. */
void profile_sum_leaks(Profile *profile);

static inline bool profiles_are_of_one_run(const Profile *earlier, const Profile *later)
{
    return earlier->next_epoch && earlier->run.pid == later->run.pid &&
           earlier->run.start == later->run.start;
}

/* Frees the arrays that it owns. */
void profile_destroy(Profile *profile);

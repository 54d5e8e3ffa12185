/* What is recorded of the heap and the other resources over time, and the profile that it all
 * makes. The caller holds the recorder's lock. */
#pragma once

#include "core/blame/wrapper_constants.h"
#include "core/model/profile.h"
#include "record/ledger/history_keeper.h"
#include "record/ledger/timeline.h"
#include "record/ledger/waits.h"

/* What a recorder can tell beside the heap's ledger. A zeroed one tells nothing. */
typedef struct {
    unsigned resources; /* A bit for each Resource whose ledger it feeds, but for the heap. */

    /* It sets `rest` to the milliseconds that should pass before it is asked again. */
    Resident (*read_resident)(ULong *rest);

    /* As pinned_usage, or NULL where the program's own allocator does not run. */
    Array *(*find_pinned)(void);
} MemoryProbes;

typedef struct {
    Run run;
    Clock clock;
    Timeline timeline;
    MemoryProbes probes;
    Waits waits;
    bool has_exited; /* By its own call, and not by a signal. */
    /* The linker's name for the function that made a call, or NULL. A recorder that sees no
     * arguments sets it, to find wrappers. */
    const char *(*symbol_of)(const Call *call);
    ConstantFinder constants_of; /* For the same purpose, or NULL. */
    Array *holder_notes;         /* As a profile's. */
    ULong alarm_work; /* After so much, a pause calls the heap's `on_alarm`, which must raise it. */
} Recording;

extern Recording recording;

/* Call often, with the clock up to date. It takes the samples and the readings that are due. */
void recording_tick(void);

/* As core/model/history.h counts it. */
ULong recording_work(void);

/* Whether the program has kept waiting for events, into the second half of its work. */
bool recording_is_of_service(void);

/* It is lent, as history_to_now says. */
History recording_history(Resource resource);

/* An interpreter begins to shut down. */
void recording_note_shutdown(void);

/* Each part of a profile costs time and memory for every site, so a writer asks for what it uses.
 * The third is all that a verdict needs: the live, peak and total measures, the other resources,
 * what is pinned, the histories, the readings and the marks. The last is only what shows that the
 * heap grows. */
enum { PART_SNAPSHOTS = 1, PART_MEASURES = 2, PART_SUMMARY = 4, PART_GROWTH = 8 };

/* The caller destroys it. Its snapshots and its histories are lent. */
Profile recording_profile(unsigned parts);

/* Applies --ignore-fn to a profile's usages. The tool has done so as it counted, but the native
 * library knows no names. */
void recording_apply_ignoring(Profile *profile);

/* As recording_profile, with --ignore-fn applied. */
Profile recording_shown_profile(unsigned parts);

/* The program has ended: no more snapshots or samples are taken, so those that are lent stay good.
 */
void recording_stop(void);

/* A recorder has one profile, which has all the rows. */
#define RECORDING_FIRST_ROWS ((FirstRows){0, 0, CONTEXT_FIRST_CALL})

/* Has a profile take in the objects, calls and contexts that have been added since. */
void recording_update_rows(Profile *profile);

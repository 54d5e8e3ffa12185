/* What is recorded of the heap over time, and the profile that it all makes. The caller holds the
 * recorder's lock. */
#pragma once

#include "core/model/profile.h"
#include "record/ledger/history_keeper.h"
#include "record/ledger/timeline.h"

typedef struct {
    Run run;
    Clock clock;
    Timeline timeline;
    HistoryKeeper history;
} Recording;

extern Recording recording;

/* Each part of a profile costs time and memory for every site, so a writer asks for what it uses.
 */
enum { PART_SNAPSHOTS = 1, PART_MEASURES = 2 };

/* The caller destroys it. Its snapshots are lent, as the timeline says. */
Profile recording_profile(unsigned parts);

/* A recorder has one profile, which has all the rows. */
#define RECORDING_FIRST_ROWS ((FirstRows){0, 0, CONTEXT_FIRST_CALL})

/* Has a profile take in the objects, calls and contexts that have been added since. */
void recording_update_rows(Profile *profile);

/* Turns the records of a profile file into a Profile, and checks all that later code relies on. */
#pragma once

#include "report/profile/fields.h"
#include "report/profile/profile.h"

typedef struct {
    Profile *profile;
    UInt first_call;
    ContextId first_context;
    XArray *frames;            /* Of the latest place. */
    XArray *measure;           /* The latest. */
    XArray *changes;           /* Of all snapshots. */
    ULong sum, sum_of_changes; /* Of the amounts so far, so that no later sum can overflow. */
    Bool has_ended;
} Records;

Records records_start(Profile *profile);

/* Any problem is left in the fields. */
void records_take(Records *records, Fields *fields);

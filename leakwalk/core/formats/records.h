/* Turns the records of a profile file into a Profile, and checks all that later code relies on. */
#pragma once

#include "core/formats/fields.h"
#include "core/formats/profile_file.h"

typedef struct {
    ProfileFile *file;
    Profile *profile;
    Array *frames;             /* Of the latest place. */
    Array *measure;            /* The latest. */
    UsagePacker changes;       /* Since the latest snapshot's record. */
    PackedUsage *usage;        /* Before those. */
    ULong sum, sum_of_changes; /* Of the amounts so far, so that no later sum can overflow. */
    ULong version;
    Array *data;     /* Of DataPiece: what has come since the latest other record. */
    bool wants_data; /* The bytes of the last of those follow its line. */
    bool has_ended;
} Records;

Records records_start(ProfileFile *file, ULong version);
void records_finish(Records *records);

/* Any problem is left in the fields. */
void records_take(Records *records, Fields *fields);

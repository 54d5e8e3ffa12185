/* What has been read of a profile file, and the fields that several kinds of record have. Any
 * problem is left in the fields. */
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
    History *history;          /* Of the latest sample, or NULL. */
    UsagePacker sample;        /* What has changed at that sample. */
    ULong version;
    Array *data;     /* Of DataPiece: what has come since the latest other record. */
    bool wants_data; /* The bytes of the last of those follow its line. */
    bool has_ended;
} Records;

Long take_amount(Records *records, Fields *fields);

/* A reference to one of this profile's rows of a table, which starts at `first`. */
unsigned take_row(Fields *fields, const Table *table, unsigned first);

ContextId take_context(const Records *records, Fields *fields);

Addr take_place(const Records *records, Fields *fields, const CodeObject **object);

void take_moment(Records *records, Fields *fields);

/* NULL, and a problem, if there is none. */
void *last_of(const Array *array, Fields *fields, const char *name);

/* Turns the records of a profile file into a Profile, and checks all that later code relies on. */
#pragma once

#include "core/formats/record_fields.h"

Records records_start(ProfileFile *file, ULong version);
void records_finish(Records *records);

/* Any problem is left in the fields. */
void records_take(Records *records, Fields *fields);

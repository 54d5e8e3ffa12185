/* The records of a profile file that hold its histories, its readings, its marks and its notes of
 * holders. */
#pragma once

#include "core/formats/record_fields.h"

void take_sample(Records *records, Fields *fields);
void take_sample_change(Records *records, Fields *fields);
void take_reading(Records *records, Fields *fields);
void take_mark(Records *records, Fields *fields);
void take_holder_note(Records *records, Fields *fields);

/* Once no more of the latest sample can follow. */
void finish_sample(Records *records);

/* Once all the samples have been taken. */
void finish_histories(Profile *profile);

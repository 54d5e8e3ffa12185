/* The records that only an inspection's profile has, and the labels of calls. */
#pragma once

#include "core/base/output.h"
#include "core/formats/record_fields.h"

/* After the calls. */
void inspection_records_write(Output *out, const Profile *profile);

void take_inspection(Records *records, Fields *fields);
void take_caveat(Records *records, Fields *fields);
void take_label(Records *records, Fields *fields);

/* The profile file's records about pools and interpreters. */
#pragma once

#include "core/base/output.h"
#include "core/formats/record_fields.h"

/* After the profile's objects and calls. */
void pool_records_write(Output *out, const Profile *profile);

void take_pools(Records *records, Fields *fields);
void take_pool_marks(Records *records, Fields *fields);
void take_interpreter(Records *records, Fields *fields);

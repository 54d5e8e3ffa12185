/* The records of the profile file that hold what --track=use has learnt. */
#pragma once

#include "core/formats/record_fields.h"

void take_use(Records *records, Fields *fields);
void take_use_group(Records *records, Fields *fields);

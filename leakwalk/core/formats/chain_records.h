/* The records of format 1 that hold finished chains, where later formats have the graph. */
#pragma once

#include "core/formats/record_fields.h"

void take_walk(Records *records, Fields *fields);
void take_chain(Records *records, Fields *fields);
void take_root(Records *records, Fields *fields);
void take_link(Records *records, Fields *fields);

/* Finds in a destructor's outline where it should free the struct whose field it has released. */
#pragma once

#include "record/track/source/outline.h"

/* Whether the statement on a line gives a field to a call, as its last argument. */
bool source_fields_are_passed(const Statement *body, unsigned line);

/* For such a line. 0 if the function goes on to hand the struct to some call. */
unsigned source_fields_way_out(const Statement *body, unsigned line);

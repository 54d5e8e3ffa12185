/* The page's timeline: for each snapshot, the stacks whose live bytes differ from the one before.
 * Beside those it has the readings of the whole process, and the marks. */
#pragma once

#include "report/html/stack_table.h"

/* Adds the keys "timeUnit", "moments", "readings" and "marks". */
void timeline_data_add(json_object *run, StackTable *stacks, const Profile *profile);

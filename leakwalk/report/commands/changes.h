/* What differs from one profile to another. Each gives an Array of Rank, from the most growth to
 * the most shrinking, which the caller deletes. */
#pragma once

#include "core/blame/ranking.h"
#include "report/profiles/input.h"

/* By the line that allocated. Both inputs must have the measure. */
Array *line_changes(const Input *earlier, const Input *later, Measure measure);

/* By the root that retains. Also gives the bytes in each graph. */
Array *holder_changes(Input *earlier, Input *later, Long *before, Long *after);

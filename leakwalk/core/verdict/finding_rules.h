/* The lines that a profile gives reason to suspect. */
#pragma once

#include "core/model/profile.h"
#include "core/verdict/finding.h"

/* An Array of Finding, largest first, with no words and no holders yet. `heap_trends` is an Array
 * of Trend. `is_suppressed` can be NULL. */
Array *finding_rules_apply(const Profile *profile, const Array *heap_trends,
                           bool (*is_suppressed)(ContextId lost));

/* The most of the program's memory that has been in RAM and is of no file. 0 if it is not known. */
Long profile_most_resident(const Profile *profile);

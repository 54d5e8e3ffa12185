/* What a profile gives reason to suspect. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"
#include "core/verdict/finding.h"

/* An Array of Finding, weightiest first, with no words and no holders yet. The graph can be NULL.
 */
Array *finding_rules_apply(const Profile *profile, const Graph *graph);

/* The same for only the growth of the heap, and with less of it: what may yet become a finding. */
Array *finding_rules_foresee(const Profile *profile);

/* The most of the program's memory that has been in RAM and is of no file, without what was there
 * before an attach. 0 if it is not known. */
Long profile_most_resident(const Profile *profile);

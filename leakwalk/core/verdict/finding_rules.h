/* What a profile gives reason to suspect. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"
#include "core/verdict/finding.h"

/* An Array of Finding, weightiest first, with no words and no holders yet. The graph can be NULL.
 */
Array *finding_rules_apply(const Profile *profile, const Graph *graph);

/* The same for only the growth of the heap, and after it what may yet become a finding. Some come
 * twice. */
Array *finding_rules_foresee(const Profile *profile);

/* Adds a pile for each of the few stacks that have gained most. The rules may yet group or rank
 * those otherwise than they do now. */
void finding_rules_add_gainers(Array *findings, const Array *live, const History *history);

/* The most of the program's memory that has been in RAM and is of no file, without what was there
 * before an attach. 0 if it is not known. */
Long profile_most_resident(const Profile *profile);

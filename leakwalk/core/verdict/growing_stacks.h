/* Finds what grows, in the tree of callers. The stacks are grouped by headline, and a group that is
 * not all growth is split by its callers, so that a leak shows beside a cache that shares its line.
 */
#pragma once

#include "core/model/profile.h"
#include "core/verdict/finding.h"

/* The least gain that is a finding of a kind, FINDING_GROWING or FINDING_PILED_UP, in this run. 0
 * if none can be. */
Long least_gain_for(const Profile *profile, Resource resource, FindingKind kind);

/* An Array of Finding, in no order. `ahead`, unless it is NULL, gets those that may yet become one:
 * half the least gain will do, under work that is only settling. It costs O(samples) for each frame
 * of each stack that gains. */
Array *growing_stacks_find(const Profile *profile, Resource resource, Array **ahead);

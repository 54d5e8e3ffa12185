/* A finding in words. */
#pragma once

#include "core/model/profile.h"
#include "core/verdict/finding.h"

/* How many of its first clues a finding's words give. */
static inline size_t finding_clues_told(const Finding *finding)
{
    return MIN(array_size(finding->clues), 2);
}

/* Gives each Finding its sentence, its place and its details. */
void findings_describe(Array *findings, const Profile *profile);

/* Findings of blocks that keep freed memory from going back to the system. That is measured where
 * the program's own allocator ran, and otherwise inferred from the order of allocation. */
#pragma once

#include "core/model/profile.h"

/* Adds to an Array of Finding. */
void pinning_find(Array *findings, const Profile *profile);

/* Many blocks are left of a heap that was far larger, and the program's allocator did not run. */
bool pinning_is_unmeasured(const Profile *profile);

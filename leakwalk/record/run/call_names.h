/* Gives calls the linker's names of their functions and allocators, which suppressions name. */
#pragma once

#include "core/model/profile.h"

/* For all of a profile, so that suppressions can be matched in its file. O(calls + sites). */
void call_names_fill(const Profile *profile);

void call_names_fill_allocator(ContextId site);

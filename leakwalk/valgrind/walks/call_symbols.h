/* The linker's names of callers and allocators, so that suppressions can be matched in the file. */
#pragma once

#include "core/model/profile.h"

/* Gives them to the profile's calls. O(calls + sites). */
void call_symbols_fill(const Profile *profile);

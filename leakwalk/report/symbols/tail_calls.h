#pragma once

#include "core/model/profile.h"

/* In code with no symbols, the run cannot tell a tail call from any other jump. This adds the
 * frames that it would have shown, by moving the profile's usages to new contexts. */
void profile_restore_tail_calls(Profile *profile);

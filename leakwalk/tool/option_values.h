/* The kinds of value that options take. Each refuses a bad one, and says what is valid. */
#pragma once

#include "base/valgrind_api.h"

/* The index of the value among `choices`, which ends with NULL. */
UInt parse_choice(const HChar *argument, const HChar *value, const HChar *const *choices);

/* A bit for each of the comma-separated `names` that the value lists. Also takes all and none. */
UInt parse_set(const HChar *argument, const HChar *value, const HChar *names);

/* The count for this target, from a list such as "1,arm:2". */
UInt parse_skip_frames(const HChar *argument, const HChar *value);

ULong parse_size(const HChar *argument, const HChar *value);
UInt parse_milliseconds(const HChar *argument, const HChar *seconds);
Int parse_signal(const HChar *argument, const HChar *value);

/* The kinds of value that only the tool's options take. */
#pragma once

#include "base/option_values.h"

/* A bit for each of the comma-separated `names` that the value lists. Also takes all and none. */
UInt parse_set(const HChar *argument, const HChar *value, const HChar *names);

UInt parse_milliseconds(const HChar *argument, const HChar *seconds);
Int parse_signal(const HChar *argument, const HChar *value);

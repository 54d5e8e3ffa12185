/* The kinds of value that only the tool's options take. */
#pragma once

#include "core/base/option_values.h"
#include "valgrind/platform/valgrind_api.h"

UInt parse_milliseconds(const HChar *argument, const HChar *seconds);
Addr parse_mask(const HChar *argument, const HChar *value);
Int parse_signal(const HChar *argument, const HChar *value);

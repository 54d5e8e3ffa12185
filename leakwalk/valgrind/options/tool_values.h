/* The kinds of value that only the tool's options take. */
#pragma once

#include "core/base/option_values.h"
#include "core/base/run_values.h"
#include "valgrind/platform/valgrind_api.h"

/* As parse_choice and parse_set, for options that can change while the program runs. A bad value
 * then only gets a warning, and these give `present`. */
UInt parse_new_choice(const HChar *argument, const HChar *value, const HChar *const *choices,
                      UInt present);
UInt parse_new_set(const HChar *argument, const HChar *value, const HChar *names, UInt present);

/* What saving asks of a recorder, beside core/saving/file_calls.h. Both are about the profiled
 * process, which need not be the one that writes. */
#pragma once

#include "core/base/types.h"

/* From its environment, or NULL. */
const char *process_variable(const char *name);

/* Whether a name with no %p is its own. lineage.h has the rule. */
bool process_has_plain_name(void);

/* Tells the user how a walk is getting on, once it has taken long enough to wonder, and gives the
 * host its chance to abandon it. */
#pragma once

#include "core/base/output.h"

/* With no output, nothing is said. */
void progress_start(Output *out);
void progress_report(const char *step, ULong done, ULong total);

/* Cheap enough for an inner loop that counts in ones. */
static inline void progress(const char *step, ULong done, ULong total)
{
    if (UNLIKELY(done % (1 << 16) == 0))
        progress_report(step, done, total);
}

/* Tells the user how a walk is getting on, once it has taken long enough to wonder. */
#pragma once

#include "base/text.h"

void progress_start(Printer print);
void progress_report(const HChar *step, ULong done, ULong total);

/* Cheap enough for an inner loop. */
static inline void progress(const HChar *step, ULong done, ULong total)
{
    if (UNLIKELY(done % (1 << 16) == 0))
        progress_report(step, done, total);
}

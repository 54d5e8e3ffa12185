/* Follows the program's stores of pointers. A store calls a helper only if its value is in the
 * heap's range, or its word has an entry in the store shadow. So generated code need not read the
 * word, which may be a device's. */
#pragma once

#include "valgrind/track/tracker.h"

/* A Tracker's `before` and `after`. */
void pointer_stores_before(IRSB *out, const Access *access);
void pointer_stores_after(IRSB *out, const Access *access);

/* A store can come just before the stack pointer is lowered past it, so a margin counts too. */
static inline Bool is_on_running_stack(Addr word, Addr sp)
{
    enum { RED_ZONE = 512 };

    return word - (sp - RED_ZONE) < recorder_running_stack()->high - (sp - RED_ZONE);
}

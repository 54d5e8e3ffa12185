/* What the process has in RAM, as recording.probes asks. */
#pragma once

#include "core/model/snapshot.h"

/* Without the recorder's own share. The caller holds the recorder's lock. */
Resident residence_read(ULong *rest);

/* In a copy of the process, once the allocator's heaps have been claimed. */
Array *residence_find_pinned(void);

/* What the process has in RAM, as MemoryProbes asks. */
#pragma once

#include "core/base/array.h"
#include "core/model/snapshot.h"

/* Without the library's own share. Once the process is gone, it gives the last reading. */
Resident residence_read(ULong *rest);

/* NULL if the blocks cannot be read, or some are not known. */
Array *residence_find_pinned(void);

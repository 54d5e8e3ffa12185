/* The process's mappings, as the kernel lists them. The caller holds the recorder's lock. */
#pragma once

#include "core/base/array.h"

typedef struct {
    Addr start, end;
    ULong offset;
    const char *path; /* Interned. Empty, or a name in brackets, for memory of no file. */
    bool is_readable, is_writable, is_executable, is_shared;
} Region;

/* An Array of Region, in order of address. NULL if there is no /proc, or no descriptor to spare. */
Array *regions_read(void);

/* The first that ends above an address, or NULL. */
const Region *region_from(const Array *regions, Addr address);

static inline bool region_has_file(const Region *region)
{
    return region->path[0] == '/';
}

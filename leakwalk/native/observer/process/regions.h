/* The process's mappings, as the kernel lists them. */
#pragma once

#include "core/base/array.h"

typedef struct {
    Addr start, end;
    ULong offset, inode;
    const char *path; /* Interned. Empty, or a name in brackets, for memory of no file. */
    bool is_readable, is_writable, is_executable, is_shared, is_deleted;
    bool is_relocations_only; /* It has no pointer into a heap, so a walk need not read it. */
    size_t absent_bytes;      /* At its end, that a core does not have. */
} Region;

/* An Array of Region, in order of address, which the caller deletes. It is empty if the process is
 * gone. */
Array *regions_read(void);

/* Under qemu-user: sets proc.base, given the file and the address of a mapping's start. */
void regions_find_base(ULong inode, Addr address, ULong reach);

/* The first that ends above an address, and the one that holds it. Or NULL. */
const Region *region_from(const Array *regions, Addr address);
const Region *region_at(const Array *regions, Addr address);

static inline bool region_has_file(const Region *region)
{
    return region->path[0] == '/';
}

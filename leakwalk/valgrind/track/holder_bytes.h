/* The first bytes of a holder, as they were before its teardown. A switch may have read them. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

enum { HOLDER_BYTES = 128 };

typedef struct HolderBytes {
    UInt size;
    UChar bytes[HOLDER_BYTES];
} HolderBytes;

/* The holder has `size` bytes that can be read. */
static inline void holder_bytes_take(HolderBytes *copy, Addr start, SizeT size)
{
    copy->size = MIN(size, HOLDER_BYTES);
    VG_(memcpy)(copy->bytes, (const void *)start, copy->size);
}

/* Those of a part that starts so far into it. `whole` can be NULL. */
static inline HolderBytes holder_bytes_from(const HolderBytes *whole, Word offset)
{
    HolderBytes part = {0};

    if (whole && (UWord)offset < whole->size)
        holder_bytes_take(&part, (Addr)whole->bytes + offset, whole->size - offset);
    return part;
}

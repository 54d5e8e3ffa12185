/* The answer to `memory`: where a process's memory is, without its recorder's. */
#pragma once

#include "core/base/output.h"

typedef struct {
    ULong mapped, resident;
} MemoryAmount;

typedef struct {
    MemoryAmount heap, stacks, own, files, reserved;
    Array *own_by_context; /* A usage. */
} MemorySplit;

/* The heap is shown as `live_bytes` and the slack. `note` follows the table, and can be NULL. */
void memory_split_print(Output *out, const MemorySplit *split, ULong live_bytes, const char *note);

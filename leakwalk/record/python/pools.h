/* The pools of CPython's pymalloc, from which it gives out blocks of up to 512 bytes. */
#pragma once

#include "record/observed/process.h"

/* Each has one of these sizes, and starts at a multiple of that. */
enum { POOL_SMALLEST_BYTES = 4096, POOL_LARGEST_BYTES = 16384 };

typedef struct {
    size_t bytes, header_bytes, block_bytes;
    size_t count; /* Of blocks that have ever been given out. They follow the header. */
    bool is_free[POOL_LARGEST_BYTES / 8];
} PythonPool;

/* False unless a pool starts there, whose records agree with each other. */
bool python_pool_at(Process *process, Addr start, PythonPool *pool);

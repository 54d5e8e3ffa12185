/* malloc and free for the pretend process, as a recorder would put them together. */
#pragma once

#include "record/heap/heap.h"
#include "support/process.h"

enum { HEAP_ALIGNMENT = 16, HEAP_ADMIN_BYTES = 8 };

/* Starts the recording. What STACK("ignored") allocates is ignored, and STACK("chunks") allocates
 * chunks. */
void heap_start(void);

Addr heap_malloc(size_t size, ContextId context);
void heap_free(Addr start, ContextId context);

/* Memory that belongs to the recorder or to the program's allocator, and so is no root. Any thread
 * may call these. */
#pragma once

#include "core/base/types.h"

/* Zeroed pages, or NULL. Neither changes errno. */
void *own_map(size_t bytes);
void own_unmap(void *memory, size_t bytes);

/* Asks for pages that are about to be written. It is only a hint. */
void own_populate(void *memory, size_t bytes);

typedef enum { OF_RECORDER, OF_ALLOCATOR, OF_PROGRAM } MemoryOwner;

void own_memory_set(Addr start, size_t bytes, MemoryOwner owner);

/* How much of the recorder's is in RAM. It costs a step for each of its pages, which it counts. */
ULong own_memory_resident(ULong *pages);

/* Not for OF_PROGRAM. Also gives where the answer next differs, which is 0 at the top of memory.
 * Only for a copy of the process, which has one thread. */
bool own_memory_holds(MemoryOwner owner, Addr address, Addr *end);

/* Around a fork, so that the child gets the list whole. */
void own_memory_lock(void);
void own_memory_unlock(void);

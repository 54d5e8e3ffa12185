/* Memory that belongs to the recorder or to the program's allocator, and so is no root. Any thread
 * may call these. */
#pragma once

#include "core/base/types.h"

/* Zeroed pages, or NULL. Neither changes errno. */
void *own_map(size_t bytes);
void own_unmap(void *memory, size_t bytes);

void own_memory_set(Addr start, size_t bytes, bool is_own);

/* Also gives where the answer next differs, which is 0 at the top of memory. Only for a copy of the
 * process, which has one thread. */
bool own_memory_holds(Addr address, Addr *end);

/* Around a fork, so that the child gets the list whole. */
void own_memory_lock(void);
void own_memory_unlock(void);

/* The library's own memory, which never comes from malloc. The observer is told where it is, so
 * that it is no root. Any thread may call these, and none changes errno. */
#pragma once

#include "native/shared/counters.h"

/* Set once the program has called mlockall, which would lock each new mapping. */
extern bool own_memory_is_unlocked;

/* Zeroed pages, or NULL. */
void *own_map(size_t bytes);

/* Gives the memory back, but keeps its addresses for own_map. */
void own_unmap(void *memory, size_t bytes);

/* Has the pages read as zeros, and take no memory. */
void own_discard(void *memory, size_t bytes);

/* Asks for pages that are about to be written. It is only a hint. */
void own_populate(void *memory, size_t bytes);

/* As mmap gives pages that can be written, but NULL if it fails. These are not listed. */
void *pages_map(size_t bytes, int flags, int descriptor);

/* Keeps its part of the list of own spans current from now on. */
void own_memory_publish(Span64 *list);

/* In the child of a fork, where no other thread will finish what it was doing. */
void own_memory_forked(void);

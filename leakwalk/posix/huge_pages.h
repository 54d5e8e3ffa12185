/* A walk reads its large arrays at random, which takes less time in huge pages. */
#pragma once

#include <stddef.h>

/* Asks the kernel for those, if the memory is large and is not NULL. Gives `memory`. */
void *with_huge_pages(void *memory, size_t bytes);

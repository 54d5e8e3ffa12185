/* The chunks in glibc's fast bins and in its threads' caches, which the heap has as used. */
#pragma once

#include "native/observer/heaps/glibc_layout.h"

/* Marks them, and the caches themselves. The blocks must be sorted. */
void glibc_mark_cached(const Glibc *glibc);

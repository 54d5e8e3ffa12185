/* Reads the program's memory without ever faulting. */
#pragma once

#include "core/base/types.h"

bool memory_read(Addr start, void *copy, size_t length);

/* 0 if it cannot be read. */
Addr memory_word(Addr address);

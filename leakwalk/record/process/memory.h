/* Reads the program's memory without ever faulting. */
#pragma once

#include "core/base/types.h"

typedef void (*WordsVisitor)(const Addr *words, size_t count, void *data);

/* Visits the aligned words of [start, end) that can be read, in runs, lowest first. */
void memory_each_word(Addr start, Addr end, WordsVisitor visit, void *data);

bool memory_read(Addr start, void *copy, size_t length);

/* 0 if it cannot be read. */
Addr memory_word(Addr address);

/* Interned; NULL unless it can be read to its end, within `most` bytes. */
const char *memory_string(Addr start, size_t most);

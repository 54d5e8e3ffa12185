/* Reads the program's memory without ever faulting. Valgrind cannot catch a fault inside a helper,
 * which is where a gdb breakpoint runs its commands, so doubtful pages are tried first. */
#pragma once

#include "base/valgrind_api.h"

typedef void (*WordsVisitor)(const Addr *words, SizeT count, void *data);

/* Visits the aligned words of [start, end) that can be read, in runs, lowest first. */
void memory_each_word(Addr start, Addr end, WordsVisitor visit, void *data);

Bool memory_read(Addr start, void *copy, SizeT length);

/* 0 if it cannot be read. */
Addr memory_word(Addr address);

/* Interned; NULL unless it can be read to its end, within `most` bytes. */
const HChar *memory_string(Addr start, SizeT most);

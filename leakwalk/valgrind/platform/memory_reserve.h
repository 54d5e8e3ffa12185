/* Keeps the tool from running out of memory, which Valgrind does not survive. Some address space is
 * set aside for Valgrind's lasting memory, which neither the program nor a walk can take. */
#pragma once

void memory_reserve_take(void);

/* The walks that options ask for: --why and --why-at, and the leak check at exit. */
#pragma once

#include "core/graph/graph.h"
#include "valgrind/platform/valgrind_api.h"

void walks_init(void);

/* The size of heap at which walks_note_growth is next due. */
ULong walks_next_size(void);
void walks_note_growth(void);

/* Adds a helper call if the superblock starts exit. */
IRSB *walks_instrument(Addr code_address, IRSB *original);

/* As the program ends, if it has not called exit: on a fatal signal, or by _exit. */
void walks_at_end(void);

/* After the C and C++ libraries have freed their own blocks. `summarise` prints before the leak
 * check does. It gets that check's graph, or NULL if there is none or it has abandoned the walk. */
void walks_check_leaks(void (*summarise)(const Graph *graph));

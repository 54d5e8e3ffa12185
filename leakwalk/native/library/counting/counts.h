/* Births and deaths of the program's blocks, from any thread. The only thread changes the ledger
 * itself, so the peak and the timeline are exact. Several keep tallies. */
#pragma once

#include "native/library/counting/cells.h"
#include "native/library/counting/threads.h"

/* Starts a session's ledger with the blocks that have cells, as those that a child inherits do.
 * O(those). No other thread is in the library meanwhile. False if there is no memory. */
bool counts_begin(void);

/* A dead block has been taken from its cell. */
void counts_note_death(Thread *thread, const Block *dead);

/* Does nothing if no block starts there. */
void counts_note_free(Thread *thread, Addr start);

/* `born` has its start, sizes and site. `replaced` is the dead block of a realloc, or NULL. */
void counts_note_birth(Thread *thread, const Block *born, const Block *replaced);

/* A signal that would end the program first has the files written. The program is shown the default
 * action, as it left it. The signal of --write-on is kept from it altogether. */
#pragma once

#include <stdbool.h>

/* A process that is attached to gets no handler but that of --write-on. */
void signals_take(bool takes_fatal_ones);
void signals_give_back(void);

/* Around an exec, which would hand the blocked signal on. */
void signals_block_ours(bool blocks);

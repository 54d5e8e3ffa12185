/* A signal that would end the program first has its heap walked. The program is shown the default
 * action, as it left it. The signal of --write-on is kept from it altogether: it stays blocked, so
 * that it cuts no call short, and the observer sees that it is pending. */
#pragma once

#include <stdbool.h>

/* A process that is attached to gets no handler but that of --write-on. */
void signals_take(bool is_attached);

/* Around an exec, which would hand the blocked signal on. */
void signals_block_ours(bool blocks);

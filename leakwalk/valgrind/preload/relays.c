/* Addresses that stand in for functions in the program's tables: see valgrind/watch/relays.h. The
 * tool puts a jump in place of whatever is here, so they need only be valid code. */
#include "valgrind/watch/relay_layout.h"

void PRELOAD_RELAYS(void)
{
    __asm__ volatile(
        ".rept " VG_STRINGIFY(PRELOAD_RELAY_COUNT * PRELOAD_RELAY_BYTES) "\nnop\n.endr");
}

/* Addresses that stand in for functions in the program's tables: see valgrind/watch/trampolines.h.
 * The tool puts a jump in place of whatever is here, so they need only be valid code. */
#include "valgrind/watch/trampoline_layout.h"

void PRELOAD_TRAMPOLINES(void)
{
    __asm__ volatile(
        ".rept " VG_STRINGIFY(PRELOAD_TRAMPOLINE_COUNT * PRELOAD_TRAMPOLINE_BYTES) "\nnop\n.endr");
}

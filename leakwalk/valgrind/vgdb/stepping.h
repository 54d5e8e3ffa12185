/* To step out of a superblock, gdbserver must prepare the next one. If the jump is direct it does
 * so only while translating, which is too early for a block that then stops at a breakpoint. If it
 * is indirect it does so as the jump is made. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

Bool stepping_may_leave(const IRSB *block);

/* Makes the block's last jump look indirect to gdbserver. VEX then makes it direct again. */
void stepping_hide_target(IRSB *block);

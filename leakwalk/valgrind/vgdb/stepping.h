/* When gdb steps out of a superblock, gdbserver must instrument the next one. For a direct jump it
 * does that only at translation, which is too early if the block later stops at a breakpoint. For
 * an indirect jump it does it as the jump is taken. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

Bool stepping_may_leave(const IRSB *block);

/* Makes the block's last jump look indirect to gdbserver. VEX then makes it direct again. */
void stepping_hide_target(IRSB *block);

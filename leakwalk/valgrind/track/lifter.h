/* Has VEX turn the program's code into IR, without translating it. Not during a translation. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

typedef void (*IrReader)(const IRSB *code, void *data);

/* Gives `read` the superblock at a code address, as trackers would get it. It is not called if
 * there is no code there, or VEX gives up on it. */
void lifter_read(Addr address, IrReader read, void *data);

/* The summary's section on what is held and not used. Without --track=use these do nothing. */
#pragma once

#include "core/base/output.h"

/* As the program calls exit: destructors may then empty what the chains run through. */
void idle_walks_at_end(void);

/* After those have run, since a block that they read is not one that is never read. */
void idle_walks_print(Output *out);

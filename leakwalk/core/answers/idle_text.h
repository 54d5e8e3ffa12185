/* What is held and not used, in words. */
#pragma once

#include "core/answers/idle.h"

/* `unit` is that of the lifetimes. */
void idle_print(Output *out, const IdleAnswer *answer, TimeUnit unit);

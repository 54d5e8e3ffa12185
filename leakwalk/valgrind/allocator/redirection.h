/* Which of the program's functions the core replaces with those of our preload object. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Whether any function of the program is replaced. O(symbols). */
Bool redirection_is_in_effect(void);

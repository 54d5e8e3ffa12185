/* Stubs stand between a call and the function that it means: PLT entries, the lazy binder and
 * linker veneers. A frame's target follows the jumps out of them. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* The addresses at which the stub can have been entered. `end` is 0 for code that is no stub. */
typedef struct {
    Addr start, end;
} Stub;

Stub stub_around(Addr code_address);

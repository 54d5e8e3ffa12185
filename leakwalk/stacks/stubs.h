/* Stubs stand between a call and the function that it means: PLT entries, the lazy binder, linker
 * veneers and retpoline thunks. A frame's target follows the jumps out of them. */
#pragma once

#include "base/valgrind_api.h"

/* The addresses at which the stub can have been entered. `end` is 0 for code that is no stub. */
typedef struct {
    Addr start, end;
    Bool leaves_by_return;
} Stub;

Stub stub_around(Addr code_address);

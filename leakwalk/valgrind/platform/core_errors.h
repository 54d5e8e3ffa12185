/* Helpers for reporting errors as memcheck does. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

static inline Bool program_has_ended(void)
{
    return VG_(count_living_threads)() == 0;
}

/* Checks the private layout against Valgrind's own accessors. */
static inline ExeContext *error_stack_for_core(ErrorStack *stack)
{
    ExeContext *context = (ExeContext *)stack;

    tl_assert(VG_(get_ExeContext_n_ips)(context) == (Int)stack->count &&
              VG_(get_ExeContext_epoch)(context).n == stack->epoch.n);
    return context;
}

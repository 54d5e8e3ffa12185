/* What reporting errors as memcheck does needs of the core, beyond its installed headers. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* The name that suppressions are matched against. */
extern Bool VG_(get_fnname_no_cxx_demangle)(DiEpoch epoch, Addr address, const HChar **name,
                                            const InlIPCursor *inlined);

/* What the XML gives as its tool. */
extern const HChar *VG_(clo_toolname);

static inline Bool program_has_ended(void)
{
    return VG_(count_living_threads)() == 0;
}

/* Laid out as the core's ExeContext, whose own constructors cannot give a stack a past epoch. */
typedef struct {
    void *next_in_table;
    UInt number;
    DiEpoch epoch; /* In which the addresses are named. */
    UInt count;
    Addr addresses[500]; /* The most that the core takes. */
} ErrorStack;

static inline ExeContext *error_stack_for_core(ErrorStack *stack)
{
    ExeContext *context = (ExeContext *)stack;

    tl_assert(VG_(get_ExeContext_n_ips)(context) == (Int)stack->count &&
              VG_(get_ExeContext_epoch)(context).n == stack->epoch.n);
    return context;
}

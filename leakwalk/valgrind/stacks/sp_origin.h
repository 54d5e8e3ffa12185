/* Tells, within one superblock, a stack pointer that is adjusted from one that is loaded.
 * Prologues, epilogues and alloca adjust it, by way of itself or the frame pointer. Every switch of
 * stacks, longjmp and exception loads it, and only those need a helper. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

typedef enum { SP_ADJUSTED, SP_LOADED } SpWrite;

/* Lives until the translation ends. Indexed by temporary. */
typedef struct {
    IRTemp *source; /* The temporary that this one is an adjustment of, or itself. */
    Bool *on_stack; /* Of a source: it is known to point into the present stack. */
} SpOrigins;

void sp_origins_init(SpOrigins *origins, const IRSB *block);
void sp_origins_define(SpOrigins *origins, IRTemp temp, const IRExpr *value);
SpWrite sp_origins_write(SpOrigins *origins, const IRExpr *new_sp);

/* The functions that a stack lacks because they left by tail calls, worked out from call sites. */
#pragma once

#include "core/answers/code_reader.h"
#include "core/blame/source_frame.h"

typedef struct {
    const CodeObject *object;
    Addr address; /* In the jump or, if that is not known, the function's entry. */
} TailCaller;

typedef enum {
    CHAIN_WHOLE,
    CHAIN_LACKS_CALLEE, /* It is not known what was called, as through a pointer. */
    CHAIN_LACKS_JUMPS,  /* It is not known how the innermost of the callers went on. */
} ChainEnd;

/* What lies between `call` and `inner`, the next call inwards. That is NULL for code whose own
 * functions do not matter, such as the allocator. Adds each TailCaller to `callers`, outermost
 * first, but not one that the call itself records. */
ChainEnd tail_chain_find(const CodeReader *code, const Call *call, const Call *inner,
                         Array *callers);

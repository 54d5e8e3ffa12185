/* Keeps the top frame's target true across jumps: it follows a call through stubs to the function
 * that was meant, and notes the jump by which that function leaves in a tail call. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* For the jump at the code address `from`. `taken` is NULL if it always is. */
void callee_tracer_jump(IRSB *out, Addr from, IRExpr *destination, IRExpr *taken);

/* For a return, after its frame is popped. */
void callee_tracer_return(IRSB *out, Addr from, IRExpr *destination);

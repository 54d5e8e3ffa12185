/* Puts the lines of the script that an interpreter is running in the place of its frames. */
#pragma once

#include "record/python/stacks.h"
#include "valgrind/stacks/shadow_stack.h"

/* NULL unless an interpreter is loaded whose frames can be read. */
extern PythonStacks *scripts_stacks;

/* Gives whether it can read this one's, and warns if not. `is_in_allocator` says whether a thread
 * is taking memory that is an allocator's own, whose sites must not be the script's. */
Bool scripts_start(const CodeObject *interpreter, Bool (*is_in_allocator)(ThreadId thread));

/* After code has been unloaded. */
void scripts_unmap(Addr start, SizeT length);

/* Adds a helper call if the superblock starts the evaluator, or frees a code object. */
IRSB *scripts_instrument(Addr code_address, IRSB *original);

/* Of the thread's stack, with `innermost` on top unless that is NULL. CONTEXT_UNKNOWN if it is
 * running no script. O(frames), since the C stacks of a parser or a recursion would fill the tree
 * with contexts that nobody sees. */
ContextId scripts_context(ThreadId thread, const CallKey *innermost);

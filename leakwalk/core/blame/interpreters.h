/* Whether lines are an interpreter's. */
#pragma once

#include "core/model/contexts.h"

/* The name of the interpreter, such as CPython, if lists blame its lines, or those of the script
 * that it runs, for more than half of a usage's bytes. Otherwise NULL. */
const char *interpreter_of_usage(const Array *usage);

/* If not, that gives NULL. */
bool interpreter_is_present(void);

/* Whether Python is loading a module that is not the user's own. */
bool interpreter_is_importing(ContextId context);

/* Whether a call is made by the function in which asyncio.run cancels the tasks that are left. */
bool interpreter_is_cancelling(const Call *call);

/* In a live process: whether any stack has a script's line. O(calls). */
bool interpreter_shows_script(void);

/* Whether lines are an interpreter's. It works alike in a live process and on a profile file. */
#pragma once

#include "core/model/contexts.h"

/* The name of the interpreter, such as CPython, if the line that lists blame for a context is that
 * one's own, and so no line of the script that it runs. Otherwise NULL. */
const char *interpreter_of_context(ContextId context);

/* The same for the lines of more than half of a usage's bytes. */
const char *interpreter_of_usage(const Array *usage);

/* If not, both give NULL. */
bool interpreter_is_present(void);

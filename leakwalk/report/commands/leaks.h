/* A leak check of a file, or of several together. */
#pragma once

#include "core/answers/losses.h"
#include "report/profiles/input.h"

/* As text or, with --json, as JSON. Gives the number of errors. */
unsigned leaks_check(Output *out, Input *input, LeakCheck check);

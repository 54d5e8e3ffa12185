/* Client requests: those of leakwalk.h and the debugger's, and the way to the others. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

Bool requests_handle(ThreadId thread, UWord *arguments, UWord *result);

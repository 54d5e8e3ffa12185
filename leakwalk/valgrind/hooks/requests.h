/* Client requests. It handles those of leakwalk.h and the debugger's, and passes the others on. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

Bool requests_handle(ThreadId thread, UWord *arguments, UWord *result);

/* The requests of valgrind.h by which a program describes its own allocator's blocks and pools. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

Bool heap_requests_handle(ThreadId thread, const UWord *arguments, UWord *result);

/* Client requests: those of leakwalk.h, and those of valgrind.h that describe a heap. */
#pragma once

#include "base/valgrind_api.h"

Bool requests_handle(ThreadId thread, UWord *arguments, UWord *result);

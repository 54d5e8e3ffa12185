/* Follows the system calls that make, copy and close descriptors. It does not see those that an
 * ioctl or an io_uring request makes or closes. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Once a descriptor is closed another thread can be given its number, so a close counts at once. */
void descriptor_calls_before(UInt number, const UWord *arguments);

/* Only for a call that has succeeded. */
void descriptor_calls_after(ThreadId thread, UInt number, const UWord *arguments, UWord result);

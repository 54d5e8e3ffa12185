/* Descriptors that the tool keeps open. They are above the limit that the program is shown, where
 * Valgrind refuses it their use, and are closed on exec. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Valgrind's headers lack these flags, or give ARM the values of x86. */
#if defined(VGA_arm) || defined(VGA_arm64)
enum { OPEN_FOLDER = 040000, OPEN_NO_LINK = 0100000, OPEN_LARGE = 0400000 };
#else
enum { OPEN_FOLDER = 0200000, OPEN_NO_LINK = 0400000, OPEN_LARGE = 0100000 };
#endif
enum { OPEN_PATH_ONLY = 010000000 };

/* Before the program starts. The core has room for little more than its own. */
void descriptors_reserve(void);

/* Takes the result of an open, and moves its descriptor out of sight. -1 if the open failed, or
 * there is no room. */
Int descriptor_hide(SysRes opened);

/* The errno of a system call, or 0. */
static inline Int error_of(SysRes result)
{
    return sr_isError(result) ? (Int)sr_Err(result) : 0;
}

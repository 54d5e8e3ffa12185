/* The system calls about users. On 32-bit targets the plain ones have ids of 16 bits. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

#ifdef __NR_setuid32
#define ID_CALL(name) __NR_##name##32
#else
#define ID_CALL(name) __NR_##name
#endif

#define NO_USER ((UInt)-1)

static inline UInt effective_user(void)
{
    return (UInt)VG_(geteuid)();
}

/* NO_USER leaves the owner, or the group, as it is. */
static inline Bool give_to(Int descriptor, UInt user, UInt group)
{
    return !sr_isError(system_call(ID_CALL(fchown), descriptor, user, group));
}

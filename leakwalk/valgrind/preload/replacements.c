/* The members of the malloc family that Valgrind's own replacements lack. Direct entry serves their
 * ordinary cases, so these bodies run only for odd ones. */
#include "pub_tool_basics.h"

#include "pub_tool_redir.h"
#include "valgrind/platform/valgrind_versions.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

/* The program may have no libc to bind these to until one of them is called. */
#pragma weak __errno_location
#pragma weak getpagesize
#pragma weak memalign
#pragma weak realloc

static void *no_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

#define REALLOCARRAY(soname)                                                                       \
    void *VG_REPLACE_FUNCTION_EZU(REALLOCARRAY_TAG, soname, reallocarray)(void *old, size_t count, \
                                                                          size_t size)             \
    {                                                                                              \
        return __builtin_mul_overflow(count, size, &size) ? no_memory() : realloc(old, size);      \
    }

#define PVALLOC(soname)                                                                            \
    void *VG_REPLACE_FUNCTION_EZU(PVALLOC_TAG, soname, pvalloc)(size_t size)                       \
    {                                                                                              \
        size_t page = getpagesize();                                                               \
        return size + page < size ? no_memory() : memalign(page, (size + page - 1) & -page);       \
    }

REALLOCARRAY(VG_Z_LIBC_SONAME)
REALLOCARRAY(VG_SO_SYN(somalloc))
PVALLOC(VG_Z_LIBC_SONAME)
PVALLOC(VG_SO_SYN(somalloc))

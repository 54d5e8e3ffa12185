#include "native/library/unwind/readable.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel reads the new signal mask before it sees that the request is invalid. Unlike a pipe,
 * this needs no descriptor, and unlike process_vm_readv, sandboxes allow it. */
bool readable_ask_kernel(Addr address)
{
    enum { NO_SUCH_REQUEST = -1, MASK_BYTES = 8 };
    int programs_errno = errno;
    Addr page = ROUND_DOWN(address, READABLE_PAGE);
    bool is_readable =
        syscall(SYS_rt_sigprocmask, NO_SUCH_REQUEST, page, NULL, MASK_BYTES) < 0 && errno == EINVAL;

    errno = programs_errno;
    return is_readable && page != 0;
}

bool readable_copy(Readable *known, void *to, Addr from, size_t size)
{
    if (!readable_has(known, from) || !readable_has(known, from + size - 1))
        return false;
    memcpy(to, (const void *)from, size);
    return true;
}

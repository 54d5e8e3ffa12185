#include "valgrind/platform/descriptors.h"

/* As the core does: above the program's limit if the kernel allows, or else out of it. */
void descriptors_reserve(void)
{
    enum { RESERVED = 20 };
    struct vki_rlimit limit;

    if (VG_(getrlimit)(VKI_RLIMIT_NOFILE, &limit) != 0)
        return;
    Int above = (Int)MIN(limit.rlim_max - limit.rlim_cur, RESERVED);
    limit.rlim_cur += above;
    VG_(setrlimit)(VKI_RLIMIT_NOFILE, &limit);
    if (VG_(fd_soft_limit) > 4 * RESERVED) {
        VG_(fd_soft_limit) -= RESERVED - above;
        VG_(fd_hard_limit) -= RESERVED - above;
    }
}

/* The core's safe_fd ends the process when there is no room. */
Int descriptor_hide(SysRes opened)
{
    if (sr_isError(opened))
        return -1;
    SysRes moved = system_call(__NR_fcntl, sr_Res(opened), VKI_F_DUPFD_CLOEXEC, VG_(fd_hard_limit));
    VG_(close)((Int)sr_Res(opened));
    return sr_isError(moved) ? -1 : (Int)sr_Res(moved);
}

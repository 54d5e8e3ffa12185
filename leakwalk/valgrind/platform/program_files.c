#include "valgrind/platform/program_files.h"

/* To open a device could have effects, and a pipe could make us wait. */
int program_file_open(const HChar *path)
{
    struct vg_stat status;

    if (*path != '/' || sr_isError(VG_(stat)(path, &status)) || !VKI_S_ISREG(status.mode))
        return -1;
    return VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
}

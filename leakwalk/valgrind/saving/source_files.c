/* What core/verdict/source_lines.h asks of a host. */
#include "core/verdict/source_lines.h"

#include "valgrind/platform/chroot_paths.h"

bool host_file_facts(const char *path, ULong *size, ULong *changed_at)
{
    struct vg_stat status;

    if (!path_status(path, 0, &status) || !VKI_S_ISREG(status.mode))
        return false;
    *size = status.size;
    *changed_at = status.mtime;
    return true;
}

size_t host_read_source(const char *path, char *buffer, size_t size)
{
    SysRes opened = path_open(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);

    if (sr_isError(opened))
        return 0;
    Int count = VG_(read)((Int)sr_Res(opened), buffer, (Int)size);

    VG_(close)((Int)sr_Res(opened));
    return MAX(count, 0);
}

bool host_is_terminal(int descriptor)
{
    struct vki_winsize size;

    (void)descriptor;
    return !sr_isError(
        system_call(__NR_ioctl, VG_(log_output_sink).descriptor, VKI_TIOCGWINSZ, (UWord)&size));
}

const char *host_variable(const char *name)
{
    return VG_(getenv)(name);
}

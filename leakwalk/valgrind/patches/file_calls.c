/* Valgrind assumes that the process keeps its user and its root folder, and exits if it then cannot
 * open a file of its own. These wrappers keep its log, vgdb and /proc within reach. */
#include "core/base/text.h"
#include "core/saving/file.h"
#include "valgrind/options/options.h"
#include "valgrind/options/suppression_copies.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/descriptors.h"
#include "valgrind/vgdb/vgdb_pipes.h"

/* The parent's log is closed by now, so the last resort is standard error. */
static SysRes open_childs_log(const HChar *path, Int flags, Int mode)
{
    SysRes opened = path_open(file_usable_path(path), flags, mode);

    if (sr_isError(opened))
        opened = VG_(dup)(2);
    return sr_isError(opened) ? path_open("/dev/null", VKI_O_WRONLY, 0) : opened;
}

SysRes wrapped_open(const HChar *path, Int flags, Int mode)
{
    if (vgdb_pipes_have(path))
        return vgdb_pipes_open(path, flags, mode);
    if (suppression_copy_is_wanted(path))
        return suppression_copy_open(path);
    if ((core_is_forking || options.started_in) &&
        flags == (VKI_O_CREAT | VKI_O_WRONLY | VKI_O_TRUNC))
        return open_childs_log(path, flags, mode);
    return real_open(path, flags, mode);
}

/* For /proc, and for the files of objects that were loaded before a change of root. */
Int wrapped_fd_open(const HChar *path, Int flags, Int mode)
{
    Int descriptor = real_fd_open(path, flags, mode);

    if (descriptor >= 0)
        return descriptor;
    SysRes opened = path_open(path, flags, mode);
    return sr_isError(opened) ? -1 : (Int)sr_Res(opened);
}

/* Valgrind calls it only to make vgdb's pipes. */
SysRes wrapped_mknod(const HChar *path, Int mode, UWord device)
{
    PathInFolder place = path_in_folder(path);

    return VG_(do_syscall)(__NR_mknodat, place.folder, (UWord)place.name, mode, device, 0, 0, 0, 0);
}

/* A pipe that cannot be removed needs no warning: vgdb skips those that nobody reads. */
Int wrapped_unlink(const HChar *path)
{
    if (!vgdb_pipes_have(path))
        return real_unlink(path);
    path_remove(path);
    return 0;
}

/* Valgrind sends signal 0 to see whether vgdb is alive, and would take EPERM for no. */
Int wrapped_kill(Int process, Int signal)
{
    if (signal)
        return real_kill(process, signal);
    return error_of(system_call(__NR_kill, process, 0, 0)) == VKI_ESRCH ? -1 : 0;
}

/* A library that is loaded where there is no /proc would have no path, and so no symbols. */
Bool wrapped_am_resolve_filename(Int descriptor, HChar *name, Int size)
{
    HChar link[32];

    VG_(sprintf)(link, "/proc/self/fd/%d", descriptor);
    return real_am_resolve_filename(descriptor, name, size) ||
           (path_read_link(link, name, size) && *name == '/');
}

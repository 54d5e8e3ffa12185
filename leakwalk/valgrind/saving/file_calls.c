/* core/saving/file_calls.h, on system calls. Paths mean what they did at the start, and a file that
 * confinement/ holds open is reached through its descriptor. */
#include "core/saving/file_calls.h"

#include "core/base/text.h"
#include "valgrind/confinement/held_files.h"
#include "valgrind/confinement/user_folder.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/users.h"

int host_open(const char *path, Opening opening, unsigned mode, int *descriptor)
{
    static const Int flags[] = {[OPEN_NEW] = VKI_O_WRONLY | VKI_O_CREAT | VKI_O_EXCL,
                                [OPEN_SCRATCH] = VKI_O_RDWR | VKI_O_CREAT | VKI_O_EXCL,
                                [OPEN_TO_READ] = VKI_O_RDONLY | OPEN_NO_LINK,
                                [OPEN_TO_TRY] = VKI_O_WRONLY | OPEN_NO_LINK,
                                [OPEN_TO_OVERWRITE] = VKI_O_WRONLY | OPEN_NO_LINK,
                                [OPEN_STREAM] = VKI_O_WRONLY | VKI_O_APPEND | OPEN_NO_LINK,
                                [OPEN_DESCRIPTOR] = VKI_O_WRONLY | VKI_O_APPEND,
                                [OPEN_TO_SYNC] = VKI_O_RDONLY};
    const HeldFile *held = opening >= OPEN_TO_OVERWRITE ? held_file_find(path) : NULL;
    SysRes opened = held ? VG_(dup)(held->descriptor) : path_open(path, flags[opening], (Int)mode);

    if (sr_isError(opened))
        return error_of(opened);
    *descriptor = opening == OPEN_SCRATCH ? descriptor_hide(opened) : (Int)sr_Res(opened);
    if (*descriptor >= 0)
        return 0;
    path_remove(path);
    return EMFILE;
}

int host_close(int descriptor)
{
    return error_of(system_call(__NR_close, descriptor, 0, 0));
}

/* A failed write can also raise a signal, which would kill the program for our fault. */
int host_write(int descriptor, const char *bytes, size_t *count)
{
    SysRes written = system_call(__NR_write, descriptor, (UWord)bytes, *count);
    Int error = error_of(written);
    vki_sigset_t raised = {0};
    vki_siginfo_t info;

    if (error == EPIPE || error == EFBIG) {
        VG_(sigaddset)(&raised, error == EPIPE ? VKI_SIGPIPE : VKI_SIGXFSZ);
        VG_(sigtimedwait_zero)(&raised, &info);
    }
    *count = sr_Res(written);
    return error;
}

/* preadv takes its offset as two words on every target, as pread does not. */
int host_read_at(int descriptor, ULong offset, char *bytes, size_t *count)
{
    struct vki_iovec piece = {bytes, *count};
    SysRes got = VG_(do_syscall)(__NR_preadv, descriptor, (UWord)&piece, 1, (UWord)offset,
                                 sizeof(UWord) == 4 ? offset >> 32 : 0, 0, 0, 0);

    *count = sr_Res(got);
    return error_of(got);
}

int host_empty(int descriptor)
{
    return error_of(system_call(__NR_ftruncate, descriptor, 0, 0))
               ?: error_of(system_call(__NR_lseek, descriptor, 0, VKI_SEEK_SET));
}

int host_sync(int descriptor)
{
    return error_of(system_call(__NR_fsync, descriptor, 0, 0));
}

int host_set_owner(int descriptor, unsigned user, unsigned group)
{
    return give_to(descriptor, user, group) ? 0 : EPERM;
}

int host_set_mode(int descriptor, unsigned mode)
{
    return error_of(system_call(__NR_fchmod, descriptor, mode, 0));
}

int host_status(const char *path, FileStatus *status)
{
    const HeldFile *held = held_file_find(path);
    struct vg_stat found;

    if (held ? VG_(fstat)(held->descriptor, &found) != 0 : !path_status(path, OPEN_NO_LINK, &found))
        return ENOENT;
    *status = (FileStatus){found.mode, found.uid, found.gid, found.size};
    return 0;
}

int host_rename(const char *from, const char *to)
{
    PathInFolder source = path_in_folder(from);
    PathInFolder target = path_in_folder(to);

    return error_of(VG_(do_syscall)(__NR_renameat, source.folder, (UWord)source.name, target.folder,
                                    (UWord)target.name, 0, 0, 0, 0));
}

void host_remove(const char *path)
{
    path_remove(path);
}

int host_may_write(const char *path)
{
    enum { MAY_WRITE = 2 };
    PathInFolder place = path_in_folder(path);

    if (held_file_find(path))
        return 0;
    return error_of(system_call(__NR_faccessat, place.folder, (UWord)place.name, MAY_WRITE));
}

const char *host_link_target(const char *path)
{
    static HChar target[VKI_PATH_MAX];

    return path_read_link(path, target, sizeof target) ? text_intern(target) : NULL;
}

/* The core has no text for these. */
const char *host_error_text(int error)
{
    return error == ENAMETOOLONG ? "File name too long"
           : error == EDQUOT     ? "Disk quota exceeded"
                                 : VG_(strerror)(error);
}

unsigned host_effective_user(void)
{
    return effective_user();
}

const char *host_spare_folder(const char *beside_path)
{
    return beside_path ? user_folder_find(beside_path) : VG_(tmpdir)();
}

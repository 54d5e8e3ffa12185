/* core/saving/file_calls.h, on the C library. A host that is to outlive a closed pipe or a limit on
 * a file's size ignores SIGPIPE and SIGXFSZ. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "core/saving/file_calls.h"

#include "core/base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes a call again if a signal interrupts it, and gives 0 or its errno. */
#define ERROR_OF(call)                                                                             \
    ({                                                                                             \
        int error;                                                                                 \
        while ((error = (call) < 0 ? errno : 0) == EINTR)                                          \
            ;                                                                                      \
        error;                                                                                     \
    })

int host_open(const char *path, Opening opening, unsigned mode, int *descriptor)
{
    static const int flags[] = {[OPEN_NEW] = O_WRONLY | O_CREAT | O_EXCL,
                                [OPEN_SCRATCH] = O_RDWR | O_CREAT | O_EXCL,
                                [OPEN_TO_READ] = O_RDONLY | O_NOFOLLOW,
                                [OPEN_TO_TRY] = O_WRONLY | O_NOFOLLOW,
                                [OPEN_TO_OVERWRITE] = O_WRONLY | O_NOFOLLOW,
                                [OPEN_STREAM] = O_WRONLY | O_APPEND | O_NOFOLLOW,
                                [OPEN_DESCRIPTOR] = O_WRONLY | O_APPEND,
                                [OPEN_TO_SYNC] = O_RDONLY};

    return ERROR_OF(*descriptor = open(path, flags[opening] | O_CLOEXEC | O_NOCTTY, mode));
}

int host_close(int descriptor)
{
    return close(descriptor) == 0 ? 0 : errno;
}

int host_write(int descriptor, const char *bytes, size_t *count)
{
    size_t most = *count;

    return ERROR_OF((ssize_t)(*count = write(descriptor, bytes, most)));
}

int host_read_at(int descriptor, ULong offset, char *bytes, size_t *count)
{
    size_t most = *count;

    return ERROR_OF((ssize_t)(*count = pread(descriptor, bytes, most, (off_t)offset)));
}

int host_empty(int descriptor)
{
    return ERROR_OF(ftruncate(descriptor, 0) ?: lseek(descriptor, 0, SEEK_SET));
}

int host_sync(int descriptor)
{
    return ERROR_OF(fsync(descriptor));
}

int host_set_owner(int descriptor, unsigned user, unsigned group)
{
    return ERROR_OF(fchown(descriptor, user, group));
}

int host_set_mode(int descriptor, unsigned mode)
{
    return ERROR_OF(fchmod(descriptor, mode));
}

int host_status(const char *path, FileStatus *status)
{
    struct stat found;

    if (lstat(path, &found) != 0)
        return errno;
    *status = (FileStatus){found.st_mode, found.st_uid, found.st_gid, found.st_size};
    return 0;
}

int host_rename(const char *from, const char *to)
{
    return ERROR_OF(rename(from, to));
}

void host_remove(const char *path)
{
    unlink(path);
}

int host_may_write(const char *path)
{
    return ERROR_OF(access(path, W_OK));
}

const char *host_link_target(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);

    return length > 0 ? text_intern_part(target, length) : NULL;
}

const char *host_error_text(int error)
{
    return strerror(error);
}

unsigned host_effective_user(void)
{
    return geteuid();
}

const char *host_spare_folder(const char *beside_path)
{
    const char *folder = getenv("TMPDIR");

    return beside_path ? NULL : folder && *folder ? folder : "/tmp";
}

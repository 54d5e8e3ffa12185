/* What core/verdict/source_lines.h asks of a host. */
#include "core/verdict/source_lines.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Debug info can name any file, and root may be looking at another user's program. */
static bool may_show(const struct stat *status)
{
    return S_ISREG(status->st_mode) && (geteuid() != 0 || (status->st_mode & S_IROTH));
}

bool host_file_facts(const char *path, ULong *size, ULong *changed_at)
{
    struct stat status;

    if (stat(path, &status) != 0 || !may_show(&status))
        return false;
    *size = status.st_size;
    *changed_at = status.st_mtime;
    return true;
}

size_t host_read_source(const char *path, char *buffer, size_t size)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;

    if (file < 0)
        return 0;
    ssize_t count = fstat(file, &status) == 0 && may_show(&status) ? read(file, buffer, size) : 0;

    close(file);
    return MAX(count, 0);
}

bool host_is_terminal(int descriptor)
{
    return isatty(descriptor);
}

const char *host_variable(const char *name)
{
    return getenv(name);
}

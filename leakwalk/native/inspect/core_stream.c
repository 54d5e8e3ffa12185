#include "native/inspect/core_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/inspect/running.h"

/* systemd-coredump uses the first three. NULL for none. */
static const char *decompressor_of(int file)
{
    static const struct {
        const char *magic, *program;
    } formats[] = {{"\x28\xb5\x2f\xfd", "zstd"},
                   {"\x04\x22\x4d\x18", "lz4"},
                   {"\xfd\x37\x7a\x58", "xz"},
                   {"\x1f\x8b", "gzip"}};
    char start[5] = {0};

    if (pread(file, start, sizeof start - 1, 0) < 0)
        return NULL;
    for (unsigned i = 0; i < COUNT_OF(formats); i++) {
        if (text_starts_with(start, formats[i].magic))
            return formats[i].program;
    }
    return NULL;
}

/* /tmp is often in memory. A program that fails part of the way leaves a core that is cut short. */
static int filtered(int file, const char *program, const char *option)
{
    const char *folder = getenv("TMPDIR") ?: "/var/tmp";
    char *name = text_copy(text_format("%s/leakwalk.XXXXXX", folder));
    int copy = mkostemp(name, O_CLOEXEC);

    if (copy < 0)
        platform_abandon_walk(text_format("it needs a temporary copy, and %s takes none (%s). Set "
                                          "TMPDIR",
                                          folder, strerror(errno)));
    unlink(name);
    platform_release(name);
    if (run_program((const char *[]){program, option, NULL}, file, copy) < 0)
        platform_abandon_walk(text_format("it needs %s, which cannot be run", program));
    close(file);
    lseek(copy, 0, SEEK_SET);
    return copy;
}

int core_stream_open(const char *path)
{
    int file = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (file < 0 || fstat(file, &status) != 0)
        platform_abandon_walk(strerror(errno));
    if (S_ISFIFO(status.st_mode))
        file = filtered(file, "cat", NULL);
    else if (!S_ISREG(status.st_mode))
        platform_abandon_walk("it is not a file");

    const char *program = decompressor_of(file);

    return program ? filtered(file, program, "-dc") : file;
}

#include "native/launcher/streams.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/options.h"

static struct {
    ULong pipe; /* The log's inode, or 0 if it is no pipe. */
    bool is_released;
    Array *kept; /* Of int. */
} streams;

static void replace_with(int descriptor, const char *path, int flags)
{
    int file = open(path, flags);

    if (file >= 0 && file != descriptor && dup2(file, descriptor) >= 0)
        close(file);
}

static bool is_named(int descriptor)
{
    const char *typed = options.as_typed;

    return descriptor == STDERR_FILENO ||
           (descriptor == STDOUT_FILENO && strstr(typed, "/dev/stdout")) ||
           strstr(typed, text_brief("/fd/%d", descriptor));
}

static ULong pipe_at(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

/* A closed standard stream's number would go to some file of ours. */
void streams_keep_only_ours(int descriptor)
{
    DIR *folder = opendir("/proc/self/fd");

    streams.kept = NEW_ARRAY(int);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int number = (int)strtol(entry->d_name, NULL, 10);

        if (entry->d_name[0] == '.' || number == descriptor || number == dirfd(folder))
            continue;
        if (is_named(number))
            array_add(streams.kept, &number);
        else
            close(number);
    }
    if (folder)
        closedir(folder);
    for (int number = 0; number <= STDERR_FILENO; number++) {
        if (fcntl(number, F_GETFD) < 0)
            replace_with(number, "/dev/null", O_RDWR);
    }
    streams.pipe = options.log_file ? 0 : pipe_at("/proc/self/fd/2");
    if (options.log_file && !text_starts_with(options.log_file, "/dev/"))
        replace_with(STDERR_FILENO, "/dev/null", O_RDWR);
}

static bool has_log(int pid)
{
    return pid && pipe_at(text_brief("/proc/%d/fd/2", pid)) == streams.pipe;
}

void streams_release_log(int pid)
{
    if (streams.pipe && !streams.is_released && !has_log(pid)) {
        replace_with(STDERR_FILENO, "/dev/null", O_RDWR);
        streams.is_released = true;
    }
}

void streams_regain_log(int pid)
{
    if (streams.is_released && has_log(pid)) {
        replace_with(STDERR_FILENO, text_brief("/proc/%d/fd/2", pid), O_WRONLY | O_NONBLOCK);
        streams.is_released = false;
    }
}

void streams_close_all(void)
{
    for (size_t i = 0; i < array_size(streams.kept); i++)
        replace_with(*ARRAY_AT(int, streams.kept, i), "/dev/null", O_RDWR);
}

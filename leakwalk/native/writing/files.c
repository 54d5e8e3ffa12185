#include "native/writing/files.h"

#include "core/base/run_values.h"
#include "core/base/text.h"
#include "native/host/helper.h"
#include "native/host/host.h"
#include "native/options/options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void close_between(unsigned first, unsigned last)
{
    enum { CLOSE_RANGE = 436, MOST_TRIED = 1 << 16 }; /* Linux has had it since 5.9. */

    if (first > last || syscall(CLOSE_RANGE, first, last, 0) == 0)
        return;
    for (unsigned number = first; number <= MIN(last, MOST_TRIED); number++)
        close((int)number);
}

void files_take_over(int process, int log, int scratch, void (*while_closed)(void))
{
    int wanted[] = {-1, STDOUT_FILENO, log, scratch};
    unsigned closed = 0;

    /* Each goes to a number that was free, so they rise. */
    for (unsigned i = 0; i < COUNT_OF(wanted); i++) {
        int least = MAX(MAX(log, scratch), SCRATCH_DESCRIPTOR) + 1;

        wanted[i] = fcntl(wanted[i], F_DUPFD, least);
    }
    for (unsigned i = 0; i < COUNT_OF(wanted); i++) {
        if (wanted[i] >= 0) {
            close_between(closed, wanted[i] - 1);
            closed = wanted[i] + 1;
        }
    }
    close_between(closed, ~0U);
    if (while_closed)
        while_closed();
    for (int i = 0; i < (int)COUNT_OF(wanted); i++) {
        if (dup2(wanted[i], i) < 0)
            open("/dev/null", O_RDWR);
    }
    close_between(COUNT_OF(wanted), ~0U);
    log_name_process(process);
    if (options.log_file)
        dup2(open(file_name_for_process(options.log_file, process),
                  O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644),
             STDERR_FILENO);
}

typedef struct {
    Output out;
    int descriptor, error;
    size_t used;
    char buffer[1 << 16];
} FileOutput;

static void flush(FileOutput *file)
{
    if (!file->error && !write_whole(file->descriptor, file->buffer, file->used))
        file->error = errno;
    file->used = 0;
}

static void add_bytes(Output *out, const char *bytes, size_t count)
{
    FileOutput *file = (FileOutput *)out;

    for (size_t done = 0; done < count;) {
        size_t part = MIN(count - done, sizeof file->buffer - file->used);

        memcpy(file->buffer + file->used, bytes + done, part);
        done += part;
        if ((file->used += part) == sizeof file->buffer)
            flush(file);
    }
}

int descriptor_write(int descriptor, FileWriter writer, void *data)
{
    FileOutput file = {{add_bytes}, .descriptor = descriptor};

    writer(&file.out, data);
    flush(&file);
    return file.error;
}

typedef struct {
    FileWriter writer;
    void *data;
    bool is_compressed;
} Contents;

/* The library has no zlib, since a board may have none. Busybox has gzip too. */
static int write_through_gzip(int descriptor, FileWriter writer, void *data)
{
    char *path = access("/bin/gzip", X_OK) == 0 ? "/bin/gzip" : "/usr/bin/gzip";
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    int helper = helper_start((char *[]){path, "-1", NULL}, ends[0], descriptor);
    close(ends[0]);
    int error = descriptor_write(ends[1], writer, data);
    close(ends[1]);
    int status = helper_finish(helper);
    return status == HELPER_NOT_FOUND ? FILE_LACKS_GZIP : status ? EIO : error;
}

/* Takes the result of open. */
static int fill(int descriptor, bool is_durable, Contents contents)
{
    if (descriptor < 0)
        return errno;
    int error = (contents.is_compressed ? write_through_gzip : descriptor_write)(
        descriptor, contents.writer, contents.data);
    if (!error && is_durable && fsync(descriptor) != 0)
        error = errno;
    return close(descriptor) != 0 && !error ? errno : error;
}

/* A link, a device and a file in a folder that is not ours are written where they are. */
int file_write(const char *path, bool is_compressed, FileWriter writer, void *data)
{
    enum { FLAGS = O_WRONLY | O_CREAT | O_CLOEXEC | O_LARGEFILE };
    bool is_durable = options.write_every_ms || options.write_at_bytes || options.write_on_signal;
    const char *temporary = text_format("%.*s.leakwalk.%d.tmp", (int)(text_file_name(path) - path),
                                        path, (int)syscall(SYS_getpid));
    Contents contents = {writer, data, is_compressed};
    struct stat64 old;
    bool exists = lstat64(path, &old) == 0;
    int descriptor = exists && !S_ISREG(old.st_mode) ? -1 : open(temporary, FLAGS | O_EXCL, 0644);

    if (descriptor < 0 && exists && (!S_ISREG(old.st_mode) || errno == EACCES))
        return fill(
            open(path, FLAGS | (text_starts_with(path, "/dev/") ? O_APPEND : O_TRUNC), 0644), false,
            contents);
    if (descriptor >= 0 && exists)
        fchmod(descriptor, old.st_mode & ACCESSPERMS);

    int error = fill(descriptor, is_durable, contents);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

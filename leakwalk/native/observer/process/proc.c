#include "native/observer/process/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/base/text.h"

struct Proc proc = {.folder = -1, .memory = -1, .maps = -1, .pagemap = -1};

bool proc_open(int pid, bool to_write)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%d", pid);
    proc = (struct Proc){
        pid, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), -1, -1, -1, .reach = ~(Addr)0};
    if (proc.folder < 0)
        return false;
    proc.memory = openat(proc.folder, "mem", (to_write ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    proc.memory_error = proc.memory < 0 ? errno : 0;
    proc.maps = proc_file("maps");
    proc.pagemap = proc_file("pagemap");
    return true;
}

PRINTF_LIKE(1, 0) static int open_formatted(const char *format, va_list arguments)
{
    char path[100];

    vsnprintf(path, sizeof path, format, arguments);
    return openat(proc.folder, path, O_RDONLY | O_CLOEXEC);
}

int proc_file(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    int file = open_formatted(format, arguments);

    va_end(arguments);
    return file;
}

int proc_open_regular(int folder, const char *path, ULong inode)
{
    int place = openat(folder, path, O_PATH | O_CLOEXEC);
    struct stat status;
    int file = -1;

    if (place < 0)
        return -1;
    if (fstat(place, &status) == 0 && S_ISREG(status.st_mode) && (!inode || status.st_ino == inode))
        file = open(text_brief("/proc/self/fd/%d", place), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    close(place);
    return file;
}

int proc_open_own_file(const char *path)
{
    return proc.core || *path != '/'
               ? -1
               : proc_open_regular(proc.folder, text_format("root%s", path), 0);
}

const char *proc_text(const char *format, ...)
{
    static __thread char text[16384];
    va_list arguments;

    va_start(arguments, format);

    int file = open_formatted(format, arguments);
    ssize_t length = file < 0 ? 0 : read(file, text, sizeof text - 1);

    va_end(arguments);
    if (file >= 0)
        close(file);
    text[MAX(length, 0)] = '\0';
    return text;
}

/* The second field is the name, which can hold anything. */
ULong proc_stat_field(unsigned number)
{
    const char *at = strrchr(proc_text("stat"), ')');

    for (unsigned field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

const char *proc_field(const char *text, const char *name)
{
    size_t length = strlen(name);

    for (const char *line = text; (line = strchr(line, '\n')); line++) {
        if (strncmp(line + 1, name, length) == 0 && line[1 + length] == ':')
            return line + length + 2 + strspn(line + length + 2, " \t");
    }
    return "";
}

ULong proc_bytes_field(const char *text, const char *name)
{
    return 1024 * strtoull(proc_field(text, name), NULL, 10);
}

void proc_read_directly(bool is_wanted)
{
    proc.reads_directly = is_wanted && prctl(PR_GET_SECCOMP) == 0;
}

size_t proc_read_some(Addr start, void *to, size_t size)
{
    if (proc.core)
        return proc.core->read_some(start, to, size);
    if (proc.reads_directly && !proc.base) {
        ssize_t count = process_vm_readv(proc.pid, &(struct iovec){to, size}, 1,
                                         &(struct iovec){(void *)start, size}, 1, 0);

        if (count > 0)
            return count;
    }

    ssize_t count = start <= proc.reach && proc.base + start <= (ULong)INT64_MAX - size
                        ? pread(proc.memory, to, size, (off_t)(proc.base + start))
                        : 0;

    return MAX(count, 0);
}

bool proc_read(Addr start, void *to, size_t size)
{
    return proc_read_some(start, to, size) == size;
}

bool proc_write(Addr start, const void *from, size_t size)
{
    return pwrite(proc.memory, from, size, (off_t)(proc.base + start)) == (ssize_t)size;
}

Array *proc_threads(void)
{
    Array *ids = NEW_ARRAY(int);
    int descriptor = proc_file("task");
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (entry->d_name[0] != '.')
            array_add(ids, &(int){(int)strtol(entry->d_name, NULL, 10)});
    }
    if (folder)
        closedir(folder);
    return ids;
}

ULong proc_thread_switches(int id)
{
    const char *status = proc_text("task/%d/status", id);

    return strtoull(proc_field(status, "voluntary_ctxt_switches"), NULL, 10) +
           strtoull(proc_field(status, "nonvoluntary_ctxt_switches"), NULL, 10);
}

char proc_thread_state(int id)
{
    return *proc_field(proc_text("task/%d/status", id), "State");
}

int proc_inner_id(int thread)
{
    char *at = (char *)proc_field(proc_text("../%d/status", thread), "NSpid");
    int id = thread;

    while (*at && *at != '\n' && strspn(at, "\t0123456789"))
        id = (int)strtol(at, &at, 10);
    return id;
}

bool proc_shares_root(int pid)
{
    struct stat ours;
    struct stat its;
    char path[40];

    snprintf(path, sizeof path, "/proc/%d/root", pid);
    /* To qemu-user, "/" is its folder of libraries. */
    return stat("/proc/self/root", &ours) == 0 && stat(path, &its) == 0 &&
           ours.st_dev == its.st_dev && ours.st_ino == its.st_ino;
}

/* An address that is not mapped gives an error, and a process with no memory gives nothing. */
bool proc_is_gone(void)
{
    return proc.memory >= 0 && pread(proc.memory, &(char){0}, 1, 0) == 0;
}

#include "native/asking/vgdb_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/observer/process/proc.h"

/* A name is PREFIX, one of these, PID, and -by-USER-on-HOST. */
static const char *const middles[] = {"-from-vgdb-to-", "-to-vgdb-from-", "-shared-mem-vgdb-"};

/* `root` leads to where the path of the open pipe counts from. */
static bool open_under(VgdbFiles *files, const char *root, const char *path, const char *middle,
                       const struct stat *pipe)
{
    bool are_right = true;

    for (unsigned kind = 0; kind < VGDB_FILES; kind++) {
        const char *name = text_format("%s%s%s%s", root, text_intern_part(path, middle - path),
                                       middles[kind], middle + strlen(middles[VGDB_COMMANDS]));
        struct stat status;

        files->descriptors[kind] = openat(proc.folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        are_right = are_right && fstat(files->descriptors[kind], &status) == 0 &&
                    (status.st_mode & S_IFMT) == (kind == VGDB_SHARED ? S_IFREG : S_IFIFO) &&
                    status.st_uid == pipe->st_uid && status.st_nlink == 1 &&
                    (kind != VGDB_COMMANDS ||
                     (status.st_dev == pipe->st_dev && status.st_ino == pipe->st_ino));
    }
    if (!are_right)
        vgdb_files_close(files);
    return are_right;
}

/* A process that has entered a chroot has left its pipes outside. */
static bool open_if_pipe(VgdbFiles *files, int folder, const char *entry, const char *wanted)
{
    char path[PATH_MAX] = "";
    const char *middle =
        readlinkat(folder, entry, path, sizeof path - 1) > 0 ? strstr(path, wanted) : NULL;
    struct stat pipe;

    return middle && fstatat(folder, entry, &pipe, 0) == 0 &&
           (open_under(files, "", path, middle, &pipe) ||
            open_under(files, "root", path, middle, &pipe));
}

bool vgdb_files_open(VgdbFiles *files)
{
    const char *wanted = text_format("%s%d-by-", middles[VGDB_COMMANDS], proc_inner_id(proc.pid));
    int descriptor = proc_file("fd");
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    bool is_found = false;

    for (const struct dirent *entry; folder && !is_found && (entry = readdir(folder));)
        is_found = open_if_pipe(files, descriptor, entry->d_name, wanted);
    if (folder)
        closedir(folder);
    return is_found;
}

void vgdb_files_close(const VgdbFiles *files)
{
    for (unsigned kind = 0; kind < VGDB_FILES; kind++) {
        if (files->descriptors[kind] >= 0)
            close(files->descriptors[kind]);
    }
}

static const char *link_name(const char *prefix, unsigned kind)
{
    return text_format("%s%s%d-by-user-on-host", prefix, middles[kind], proc.pid);
}

bool vgdb_files_link(const VgdbFiles *files, const char *prefix)
{
    for (unsigned kind = 0; kind < VGDB_FILES; kind++) {
        if (symlink(text_brief("/proc/self/fd/%d", files->descriptors[kind]),
                    link_name(prefix, kind)) != 0)
            return false;
    }
    return true;
}

void vgdb_files_unlink(const char *prefix)
{
    for (unsigned kind = 0; kind < VGDB_FILES; kind++)
        unlink(link_name(prefix, kind));
}

char **vgdb_files_hand_over(const VgdbFiles *files)
{
    static char *environment[] = {"LOGNAME=user", "HOST=host", NULL};
    DIR *folder = opendir("/proc/self/fd");

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);

        if (descriptor > STDERR_FILENO)
            fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    if (folder)
        closedir(folder);
    for (unsigned kind = 0; kind < VGDB_FILES; kind++)
        fcntl(files->descriptors[kind], F_SETFD, 0);
    return environment;
}

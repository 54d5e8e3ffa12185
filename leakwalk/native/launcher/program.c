#include "native/launcher/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/elf/elf_file.h"
#include "native/observer/base/host.h"
#include "native/shared/target.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

static const char *find(const char *name)
{
    const char *folders = strchr(name, '/') ? NULL : getenv("PATH") ?: "/bin:/usr/bin";
    struct stat status;

    while (folders) {
        int length = (int)strcspn(folders, ":");
        const char *path = text_format("%.*s%s/%s", length, folders, length ? "" : ".", name);

        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
        if (!folders[length])
            fail(NOT_FOUND, "%s: no such program", name);
        folders += length + 1;
    }
    if (access(name, X_OK) != 0)
        fail(errno == ENOENT ? NOT_FOUND : CANNOT_RUN, "%s: %s", name, strerror(errno));
    return name;
}

static void refuse_privileged(const char *path)
{
    struct stat status;

    if ((stat(path, &status) == 0 && (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
                                      ((status.st_mode & S_ISGID) && status.st_gid != getgid()))) ||
        (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0))
        fail(CANNOT_RUN,
             "%s is setuid, setgid or has capabilities, so nothing can be preloaded into it. Run "
             "it as its owner, or run a copy that lacks those.",
             path);
}

/* Or NULL, if it is no script. */
static const char *interpreter_of(int file)
{
    char line[256] = "";

    if (pread(file, line, sizeof line - 1, 0) < 2 || !text_starts_with(line, "#!"))
        return NULL;

    const char *start = line + 2 + strspn(line + 2, " \t");

    return text_intern_part(start, strcspn(start, " \t\n"));
}

static bool is_loader(const char *path)
{
    return path && text_starts_with(text_file_name(path), "ld-linux");
}

/* Its own malloc comes before ours, and its own checks must come first. */
static bool has_sanitizer(const ElfFile *file)
{
    static const char *const libraries[] = {"lib?san.so*", "libhwasan.so*", "libclang_rt.?san*",
                                            NULL};

    return elf_dynamic_name(file, DT_NEEDED, libraries) != NULL;
}

static void examine_file(Program *program, const char *path, const ElfFile *file)
{
    static const char *const allocators[] = {"*jemalloc*", "*tcmalloc*", "*mimalloc*", NULL};
    const char *loader = elf_loader(file);

    program->has_allocator_library = elf_dynamic_name(file, DT_NEEDED, allocators) ||
                                     text_matches_any(getenv("LD_PRELOAD") ?: "", allocators);
    program->is_go = elf_has_section(file, ".go.buildinfo");
    if (!file->header.e_machine)
        return;
    if (!(program->target = elf_target(file)))
        fail(CANNOT_RUN, "%s is not for amd64, x86, arm or arm64", path);
    if (!is_loader(loader ?: elf_dynamic_name(file, DT_SONAME, (const char *[]){"*", NULL})))
        fail(CANNOT_RUN, "%s %s, so --native cannot preload its recorder. Leave out --native.",
             path, loader ? "does not use glibc" : "is linked statically");
    if (has_sanitizer(file))
        fail(CANNOT_RUN,
             "%s is built with a sanitizer, which replaces malloc itself. Record a "
             "build that has none.",
             path);
}

Program program_examine(const char *name)
{
    enum { MOST_SCRIPTS = 4 };
    Program program = {.path = find(name), .target = TARGET_NAME};
    const char *path = program.path;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    for (int i = 0; i < MOST_SCRIPTS && interpreter_of(file); i++) {
        path = interpreter_of(file);
        close(file);
        file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    refuse_privileged(path);

    ElfFile elf = elf_read_header(file);

    examine_file(&program, path, &elf);
    close(file);
    return program;
}

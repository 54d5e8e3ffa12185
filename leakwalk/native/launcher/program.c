#include "native/launcher/program.h"

#include "core/base/text.h"
#include "native/code/elf_file.h"
#include "native/host/target.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

void fail(int status, const char *format, ...)
{
    Buffer message = buffer_start();
    va_list arguments;

    va_start(arguments, format);
    platform_print(&message.out, format, arguments);
    va_end(arguments);
    fprintf(stderr, "leakwalk: %s\n", text_escaped(buffer_text(&message), ""));
    exit(status);
}

static const char *find(const char *name)
{
    const char *folders = strchr(name, '/') ? NULL : getenv("PATH") ?: "/bin:/usr/bin";
    struct stat64 status;

    while (folders) {
        int length = (int)strcspn(folders, ":");
        const char *path = text_format("%.*s%s/%s", length, folders, length ? "" : ".", name);

        if (access(path, X_OK) == 0 && stat64(path, &status) == 0 && S_ISREG(status.st_mode))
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
    struct stat64 status;

    if ((stat64(path, &status) == 0 &&
         (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
          ((status.st_mode & S_ISGID) && status.st_gid != getgid()))) ||
        (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0))
        fail(CANNOT_RUN,
             "%s is setuid, setgid or has capabilities, so nothing can be preloaded into it. Run "
             "it as its owner, or run a copy that lacks those.",
             path);
}

static const char *target_of(const Elf32_Ehdr *header)
{
    bool is_wide = header->e_ident[EI_CLASS] == ELFCLASS64;

    switch (header->e_machine) {
    case EM_X86_64:
        return is_wide ? "amd64" : NULL;
    case EM_386:
        return "x86";
    case EM_ARM:
        return "arm";
    case EM_AARCH64:
        return is_wide ? "arm64" : NULL;
    default:
        return NULL;
    }
}

/* NULL for a static program. A launcher for amd64 also starts 32-bit ones. */
static const char *loader_of(ElfFile file, const Elf32_Ehdr *narrow)
{
    const Elf64_Ehdr *wide = narrow->e_ident[EI_CLASS] == ELFCLASS64 ? (const void *)narrow : NULL;

    for (unsigned i = 0; i < (wide ? wide->e_phnum : narrow->e_phnum); i++) {
        const Elf32_Phdr *segment = elf_bytes(file,
                                              wide ? wide->e_phoff + i * sizeof(Elf64_Phdr)
                                                   : narrow->e_phoff + i * sizeof *segment,
                                              sizeof(Elf64_Phdr));

        if (segment && segment->p_type == PT_INTERP) {
            ULong offset = wide ? ((const Elf64_Phdr *)segment)->p_offset : segment->p_offset;
            const char *name = elf_bytes(file, offset, 1);

            return name ? text_intern_part(name, strnlen(name, file.size - offset)) : "";
        }
    }
    return NULL;
}

static const char *interpreter_of(ElfFile file)
{
    const char *line = text_intern_part(file.bytes + 2, MIN(file.size - 2, 255));

    line += strspn(line, " \t");
    return text_intern_part(line, strcspn(line, " \t\n"));
}

Program program_examine(const char *name)
{
    enum { MOST_SCRIPTS = 4 };
    static const char *const allocators[] = {"*jemalloc*", "*tcmalloc*", "*mimalloc*", NULL};
    Program program = {.path = find(name), .target = TARGET_NAME};
    const char *path = program.path;
    ElfFile file = elf_open(path);

    for (int i = 0; i < MOST_SCRIPTS && file.size > 2 && memcmp(file.bytes, "#!", 2) == 0; i++)
        file = elf_open(path = interpreter_of(file));
    refuse_privileged(path);
    program.has_allocator_library =
        elf_needs_any(file, allocators) || text_matches_any(getenv("LD_PRELOAD") ?: "", allocators);

    const Elf32_Ehdr *header = elf_bytes(file, 0, sizeof(Elf64_Ehdr));
    if (!header || memcmp(header, ELFMAG, SELFMAG) != 0)
        return program;
    if (!(program.target = target_of(header)))
        fail(CANNOT_RUN, "%s is not for amd64, x86, arm or arm64", path);

    const char *loader = loader_of(file, header);
    if (!loader || !text_starts_with(text_file_name(loader), "ld-linux"))
        fail(CANNOT_RUN, "%s %s, so --native cannot preload its recorder. Leave out --native.",
             path, loader ? "does not use glibc" : "is linked statically");
    return program;
}

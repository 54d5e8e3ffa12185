#include "native/attach/process.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t process;
static FILE *memory;

void refuse(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fprintf(stderr, "leakwalk: cannot attach to process %d: ", process);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

FILE *process_file(const char *format, ...)
{
    char path[100];
    int length = snprintf(path, sizeof path, "/proc/%d/", process);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path + length, sizeof path - length, format, arguments);
    va_end(arguments);
    return fopen(path, strcmp(format, "mem") == 0 ? "r+e" : "re");
}

const char *process_status(pid_t thread, const char *field)
{
    static char line[256];
    FILE *file = process_file("task/%d/status", thread);
    size_t length = strlen(field);
    bool is_found = false;

    while (file && !is_found && fgets(line, sizeof line, file))
        is_found = strncmp(line, field, length) == 0 && line[length] == ':';
    if (file)
        fclose(file);
    return is_found ? line + length + 2 : "";
}

static int yama_scope(void)
{
    FILE *file = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    int scope = file ? fgetc(file) - '0' : 0;

    if (file)
        fclose(file);
    return scope;
}

void process_refuse_tracing(int error)
{
    long tracer = strtol(process_status(process, "TracerPid"), NULL, 10);
    uid_t owner = strtoul(process_status(process, "Uid"), NULL, 10);
    int scope = yama_scope();

    if (error == ENOENT || error == ESRCH)
        refuse("there is no such process");
    if (error != EPERM && error != EACCES)
        refuse("%s", strerror(error));
    if (tracer)
        refuse("process %ld, perhaps a debugger, is already tracing it", tracer);
    if (scope == 3)
        refuse("kernel.yama.ptrace_scope is 3, which forbids it until the machine restarts. "
               "Start the program with leakwalk --native instead");
    if (geteuid() == 0)
        refuse("no permission. In a container, root needs the capability SYS_PTRACE");
    if (owner != geteuid())
        refuse("no permission, since it belongs to another user. Use sudo");
    if (scope > 0)
        refuse("kernel.yama.ptrace_scope is %d, which allows it only to root. Use sudo", scope);
    refuse("no permission, since it has changed its privileges or forbids tracing. Use sudo");
}

static const char *architecture_of(FILE *program)
{
    Elf32_Ehdr header; /* What is read of it is the same with 64 bits. */

    if (!program || fread(&header, sizeof header, 1, program) != 1)
        refuse("its program cannot be read");
    fclose(program);
    switch (header.e_machine) {
    case EM_X86_64:
        return header.e_ident[EI_CLASS] == ELFCLASS64 ? "amd64" : "x32";
    case EM_386:
        return "x86";
    case EM_ARM:
        return "arm";
    case EM_AARCH64:
        return "arm64";
    default:
        return "another architecture";
    }
}

void process_open(pid_t pid)
{
    process = pid;
    if (process_status(pid, "State")[0] == 'Z')
        refuse("its main thread has ended");
    memory = process_file("mem");
    if (!memory)
        process_refuse_tracing(errno);

    long group = strtol(process_status(pid, "Tgid"), NULL, 10);

    if (group != pid)
        refuse("that is a thread of process %ld", group);

    const char *its = architecture_of(process_file("exe"));
    const char *ours = architecture_of(fopen("/proc/self/exe", "re"));

    if (strcmp(its, ours) != 0)
        refuse("it is a program for %s, and this build of leakwalk is for %s", its, ours);
    if (process_status(pid, "State")[0] == 'T')
        refuse("it is stopped. Let it go on first, with kill -CONT");
}

bool process_read(void *to, Addr from, size_t size)
{
    return pread64(fileno(memory), to, size, from) == (ssize_t)size;
}

bool process_write(Addr to, const void *from, size_t size)
{
    return pwrite64(fileno(memory), from, size, to) == (ssize_t)size;
}

Addr process_auxiliary(Addr type)
{
    FILE *file = process_file("auxv");
    Addr pair[2], value = 0;

    while (file && fread(pair, sizeof pair, 1, file) == 1)
        value = pair[0] == type ? pair[1] : value;
    if (file)
        fclose(file);
    return value;
}

bool process_next_mapping(FILE *maps, Mapping *mapping)
{
    char rights[5];

    if (fscanf(maps, "%lx-%lx %4s %*s %*s %llu%*[^\n]", &mapping->start, &mapping->end, rights,
               &mapping->inode) != 4)
        return false;
    mapping->is_code = rights[2] == 'x';
    return true;
}

Mapping process_mapping_at(Addr address)
{
    FILE *maps = process_file("maps");
    Mapping mapping;
    bool is_found = false;

    while (maps && !is_found && process_next_mapping(maps, &mapping))
        is_found = address >= mapping.start && address < mapping.end;
    if (maps)
        fclose(maps);
    return is_found ? mapping : (Mapping){0};
}

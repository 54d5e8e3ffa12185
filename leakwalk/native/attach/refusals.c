#include "native/attach/refusals.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/elf/elf_file.h"
#include "core/options/options.h"
#include "native/observer/base/host.h"
#include "native/observer/process/proc.h"
#include "native/observer/process/tracing.h"
#include "native/shared/target.h"

const char *thread_field(int thread, const char *name)
{
    return proc_field(proc_text("task/%d/status", thread), name);
}

static long number_field(int thread, const char *name)
{
    return strtol(thread_field(thread, name), NULL, 10);
}

void refuse(const char *format, ...)
{
    Buffer reason = buffer_start();
    va_list arguments;

    va_start(arguments, format);
    platform_print(&reason.out, format, arguments);
    va_end(arguments);
    fail(1, "cannot %s process %d: %s", options.inspects ? "inspect" : "attach to", proc.pid,
         buffer_text(&reason));
}

/* A process that is ending has no memory, and so no command line, well before it is a zombie. */
static void refuse_if_ended(void)
{
    if (*proc_text("cmdline"))
        return;
    if (number_field(proc.pid, "Kthread"))
        refuse("it is a thread of the kernel");
    if (*thread_field(proc.pid, "State") == 'Z' && number_field(proc.pid, "Threads") > 1)
        refuse("its main thread has ended");
    if (!*thread_field(proc.pid, "VmSize"))
        refuse("it has ended");
}

void refuse_tracing(int thread, int error)
{
    long tracer = number_field(thread, "TracerPid");
    long scope = strtol(proc_text("/proc/sys/kernel/yama/ptrace_scope"), NULL, 10);

    refuse_if_ended();
    if (error != EPERM && error != EACCES)
        refuse("%s", strerror(error));
    if (tracer)
        refuse("process %ld, perhaps a debugger, is already tracing it", tracer);
    if (scope == 3)
        refuse("kernel.yama.ptrace_scope is 3, which forbids it until the machine restarts. "
               "Start the program with leakwalk --native instead");
    if (geteuid() == 0)
        refuse("no permission. In a container, root needs the capability SYS_PTRACE");
    if (strtoul(thread_field(thread, "Uid"), NULL, 10) != geteuid())
        refuse("no permission, since it belongs to another user. Use sudo");
    if (scope > 0)
        refuse("kernel.yama.ptrace_scope is %ld, which allows it only to root. Use sudo", scope);
    refuse("no permission, since it has changed its privileges or forbids tracing. Use sudo");
}

/* An inspection only reads, which amd64 can do for x86. */
static const char *check_processor(void)
{
    ElfFile program = elf_read_header(proc_file("exe"));
    const char *target = elf_target(&program);

    close(program.descriptor);
    refuse_if_ended();
    if (!program.header.e_machine)
        refuse("its program cannot be read. Use sudo");
    if (!target || (strcmp(target, TARGET_NAME) != 0 &&
                    !(options.inspects && strcmp(target, "x86") == 0 && sizeof(Addr) == 8)))
        refuse("it is a program for %s, and this build of leakwalk is for " TARGET_NAME,
               target ?: "another processor");
    return target;
}

const char *open_or_refuse(int pid)
{
    if (!proc_open(pid, !options.inspects))
        refuse("there is no such process");
    if (proc.memory < 0)
        refuse_tracing(pid, proc.memory_error);

    const char *target = check_processor();

    if (number_field(pid, "Tgid") != pid)
        refuse("that is a thread of process %ld", number_field(pid, "Tgid"));
    if (number_field(pid, "TracerPid"))
        refuse_tracing(pid, EPERM);
    if (*thread_field(pid, "State") == 'T' && !options.inspects)
        refuse("it is stopped. Let it go on first, with kill -CONT");
    if (!tracing_is_possible())
        refuse("a seccomp filter forbids leakwalk itself to use ptrace. Run it from outside this "
               "service or container");
    return target;
}

#include "native/attach/filters.h"

#include <errno.h>
#include <linux/audit.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/attach/filter_program.h"
#include "native/attach/refusals.h"
#include "native/observer/process/proc.h"

#if defined __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined __i386__
#define ARCHITECTURE AUDIT_ARCH_I386
#elif defined __arm__
#define ARCHITECTURE AUDIT_ARCH_ARM
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#define HAS_SHADOW_STACK                                                                           \
    "it has a shadow stack, which would end it at a call that it did not make itself. Start it "   \
    "with leakwalk --native instead"

#define CALL(name)                                                                                 \
    {                                                                                              \
#name, SYS_##name                                                                          \
    }

/* Those of the loader, of malloc, of the way back, and of the library after an attach. */
// clang-format off
static const struct {
    const char *name;
    long number;
} needed_calls[] = {
    CALL(openat), CALL(read), CALL(pread64), CALL(close), CALL(brk), CALL(mprotect), CALL(munmap),
    CALL(mremap), CALL(madvise), CALL(futex), CALL(getpid), CALL(gettid), CALL(tgkill),
    CALL(rt_sigreturn), CALL(rt_sigaction), CALL(rt_sigprocmask), CALL(restart_syscall),
    CALL(memfd_create), CALL(flock), CALL(prlimit64), CALL(faccessat), CALL(clock_gettime),
    CALL(sched_getaffinity), CALL(readlinkat),
#if __SIZEOF_LONG__ == 8
    CALL(mmap), CALL(fstat), CALL(newfstatat), CALL(ftruncate),
#else
    CALL(mmap2), CALL(fstat64), CALL(fstatat64), CALL(ftruncate64), CALL(statx),
    {"clock_gettime64", 403}, {"futex_time64", 422},
#endif
};
// clang-format on

static bool is_filtered(int thread)
{
    return *thread_field(thread, "Seccomp") == '2';
}

static long filter_count(int thread)
{
    const char *count = thread_field(thread, "Seccomp_filters"); /* Since Linux 5.9. */

    return *count ? strtol(count, NULL, 10) : is_filtered(thread);
}

/* Every thread will run the library, and only the filters of one can be read. */
void filters_check_threads(void)
{
    Array *ids = proc_threads();
    long count = filter_count(proc.pid);

    for (size_t i = 0; i < array_size(ids); i++) {
        int id = *ARRAY_AT(int, ids, i);

        if (text_starts_with(thread_field(id, "x86_Thread_features"), "shstk"))
            refuse(HAS_SHADOW_STACK);
        if (*thread_field(id, "Seccomp") == '1')
            refuse("it is in seccomp's strict mode, where it would be killed. Run the program "
                   "without that");
        if (filter_count(id) != count && *thread_field(id, "State"))
            refuse("its threads have different seccomp filters, one of which might kill it. Run "
                   "the program without them");
    }
    array_delete(ids);
}

/* As in a container that we are in too, where no filter can be read. */
static bool has_our_filters(int thread)
{
    long count = strtol(proc_field(proc_text("/proc/self/status"), "Seccomp_filters"), NULL, 10);

    return prctl(PR_GET_SECCOMP) > 0 && count == filter_count(thread) &&
           text_intern(proc_text("/proc/self/cgroup")) == text_intern(proc_text("cgroup"));
}

/* The arguments are invalid, so the call does nothing. */
static bool would_kill_us(long number)
{
    int status;
    int child = number == SYS_rt_sigreturn ? -1 : fork();

    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        syscall(number, -1L, -1L, -1L, -1L, -1L, -1L);
        _exit(0);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status != 0;
}

/* Gives NULL, or the reason to refuse. */
static const char *judge_filters(int thread)
{
    static struct sock_filter program[BPF_MAXINSNS];
    bool are_ours = has_our_filters(thread);

    for (long index = 0; index == 0 || !are_ours; index++) {
        long length = are_ours ? 0 : ptrace(PTRACE_SECCOMP_GET_FILTER, thread, index, program);

        if (length < 0 && errno == ENOENT)
            break;
        if (length < 0)
            return "it has a seccomp filter that might kill it, and that cannot be read. That "
                   "takes root with the capability SYS_ADMIN, outside any container, and a kernel "
                   "with CONFIG_CHECKPOINT_RESTORE. Or start the program with leakwalk --native";
        for (size_t i = 0; i < COUNT_OF(needed_calls); i++) {
            long number = needed_calls[i].number;

            if (are_ours ? would_kill_us(number)
                         : filter_program_may_kill(program, length, ARCHITECTURE, number))
                return text_format("its seccomp filter might kill it for calling %s. Restart it "
                                   "with that call allowed, as by systemd's SystemCallFilter=",
                                   needed_calls[i].name);
        }
    }
    return NULL;
}

/* The features that are on come first. */
static bool has_guarded_control_stack(int thread)
{
    enum { GCS_REGISTERS = 0x410 };
    ULong set[3];

    return ARCHITECTURE == AUDIT_ARCH_AARCH64 &&
           ptrace(PTRACE_GETREGSET, thread, (long)GCS_REGISTERS,
                  &(struct iovec){set, sizeof set}) == 0 &&
           (set[0] & 1);
}

void filters_check(const Traced *thread)
{
    const char *problem = has_guarded_control_stack(thread->id) ? HAS_SHADOW_STACK
                          : is_filtered(thread->id)             ? judge_filters(thread->id)
                                                                : NULL;

    if (problem) {
        tracing_let_go(thread);
        refuse("%s", problem);
    }
}

/* The wrappers of the ways in which a program ends, or becomes another. */
#include "native/hooks/endings.h"

#include "native/hooks/entry.h"
#include "native/hooks/signals.h"

#include "native/options/options.h"
#include "native/roots/stacks.h"
#include "native/writing/outputs.h"

#include <errno.h>

static Main programs_main;

/* A handler can end the program from inside malloc, but not while we hold a lock. */
static bool can_write(void)
{
    return is_recording() && saving_is_for_this_process() && !this_thread.has_lock &&
           !this_thread.is_saving;
}

static int write_last(int status, void (*free_libraries)(void))
{
    bool was_inside = this_thread.is_inside;

    if (!can_write())
        return status;
    enter();
    int outcome = saving_write_last(free_libraries);
    this_thread.is_inside = was_inside;
    return outcome & OUTCOME_LEAKS && options.error_status ? (int)options.error_status : status;
}

static void free_libraries(void)
{
    extern void free_cxx(void) __asm__("_ZN9__gnu_cxx9__freeresEv")
        __attribute__((weak, visibility("default")));
    extern void free_libc(void) __asm__("__libc_freeres")
        __attribute__((weak, visibility("default")));

    if (free_cxx)
        free_cxx();
    if (free_libc)
        free_libc();
}

/* glibc lets a handler call exit again, and goes on from there with the new status. */
void endings_after_handlers(int status, void *unused)
{
    int wanted = write_last(status, options.attached_process ? NULL : free_libraries);

    (void)unused;
    if (wanted != status)
        next.exit(wanted);
}

/* Its frame stays, with the callers' registers in it. Deeper ones would expose whatever earlier
 * calls left on the stack. */
static inline __attribute__((always_inline, noreturn)) void exit_from_here(int status)
{
    Addr sp = stack_pointer_below();

    if (can_write() && !this_thread.is_inside) {
        enter();
        saving_note_exit_call(sp);
        leave();
    }
    NEXT(exit)(status);
    __builtin_unreachable();
}

EXPORTED void exit(int status)
{
    SPILL_REGISTERS();
    exit_from_here(status);
}

static int run_main(int count, char **arguments, char **environment)
{
    exit_from_here(programs_main(count, arguments, environment));
}

EXPORTED int libc_start_main(Main main, int count, char **arguments, Hook init, Hook fini,
                             Hook loader_fini, void *stack_end)
{
    programs_main = main;
    return NEXT(libc_start_main)(run_main, count, arguments, init, fini, loader_fini, stack_end);
}

EXPORTED void exit_at_once(int status)
{
    NEXT(exit_at_once)(write_last(status, NULL));
}

EXPORTED void exit_at_once_in_c(int status)
{
    NEXT(exit_at_once)(write_last(status, NULL));
}

/* A shell tries each folder of its path in turn. */
static void before_exec(const char *path)
{
    int error = errno;

    if (can_write() && !this_thread.is_inside && (!strchr(path, '/') || access(path, X_OK) == 0)) {
        enter();
        saving_before_exec();
        leave();
    }
    signals_block_ours(false);
    errno = error;
}

static int after_exec(int result)
{
    signals_block_ours(true);
    return result;
}

#define EXEC(name, path, ...) (next_ensure(), before_exec(path), after_exec(next.name(__VA_ARGS__)))

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    return EXEC(execve, path, path, arguments, environment);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    return EXEC(execv, path, path, arguments);
}

EXPORTED int execvp(const char *name, char *const arguments[])
{
    return EXEC(execvp, name, name, arguments);
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return EXEC(execvpe, name, name, arguments, environment);
}

EXPORTED int fexecve(int file, char *const arguments[], char *const environment[])
{
    return EXEC(fexecve, "", file, arguments, environment);
}

typedef enum { BY_PATH, BY_NAME, WITH_ENVIRONMENT } ListKind;

static int exec_list(ListKind kind, const char *path, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counting;

    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);

    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    return kind == BY_NAME   ? execvp(path, arguments)
           : kind == BY_PATH ? execv(path, arguments)
                             : execve(path, arguments, va_arg(rest, char **));
}

#define EXEC_WITH_LIST(name, kind)                                                                 \
    EXPORTED int name(const char *path, const char *first, ...)                                    \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(kind, path, first, rest);                                           \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXEC_WITH_LIST(execl, BY_PATH)
EXEC_WITH_LIST(execlp, BY_NAME)
EXEC_WITH_LIST(execle, WITH_ENVIRONMENT)

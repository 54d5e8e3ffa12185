/* The wrappers of exec, which have the observer write the files first. */
#include <fcntl.h>
#include <stdarg.h>

#include "native/library/hooks/entry.h"
#include "native/library/hooks/environment.h"
#include "native/library/hooks/requests.h"
#include "native/library/hooks/signals.h"
#include "native/shared/system_calls.h"

/* A child that goes on to exec before it has an observer leaves no files. A shell tries each folder
 * of its path in turn. */
static void before_exec(const char *path)
{
    if (session_state() != SESSION_NONE && session_is_for_this_process() &&
        !this_thread.is_inside &&
        (!path || !strchr(path, '/') || SYSTEM_CALL(faccessat, AT_FDCWD, path, X_OK) == 0)) {
        enter();
        if (!session_is_of_fork() || counters->pulse)
            request(REQUEST_EXEC, NULL);
        counters->is_leaving = true;
        this_thread.is_inside = false;
    }
    signals_block_ours(false);
}

static long after_exec(long result)
{
    if (session_state() != SESSION_NONE && session_is_for_this_process())
        counters->is_leaving = false;
    signals_block_ours(true);
    return result;
}

static long environment_for(long programs)
{
    bool is_followed = settings.follows_first && getpid() == settings.first_process;

    return is_followed ? (long)environment_with_ours((char **)programs) : programs;
}

#define EXECS(name, path, environment)                                                             \
    WRAP(name, (before_exec(path), (environment) = environment_for(environment),                   \
                after_exec(original(PASS_WORDS))))

// clang-format off
EXECS(execve, (const char *)a, c) EXECS(execvpe, (const char *)a, c)
EXECS(fexecve, NULL, c) EXECS(execveat, NULL, d)

typedef enum { BY_PATH, BY_NAME, WITH_ENVIRONMENT } ListKind;
// clang-format on

EXPORTED int execv(const char *path, char *const *arguments)
{
    return execve(path, arguments, environ);
}

EXPORTED int execvp(const char *name, char *const *arguments)
{
    return execvpe(name, arguments, environ);
}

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

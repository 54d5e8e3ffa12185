/* fork would run the program's handlers and copy its tables of pages, and posix_spawn would call
 * its malloc. */
#include "native/host/helper.h"

#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *const *arguments;
    int input, output;
} Start;

static int become_helper(void *data)
{
    const Start *start = data;

    dup2(start->input, STDIN_FILENO);
    dup2(start->output, STDOUT_FILENO);
    syscall(SYS_execve, start->arguments[0], start->arguments, (char *[]){NULL});
    return HELPER_NOT_FOUND;
}

int helper_start(char *const arguments[], int input, int output)
{
    static const long default_action[8];
    _Alignas(16) char stack[1 << 14];

    /* If the program ignores SIGCHLD, there would be no status to wait for. */
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    return clone(become_helper, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD,
                 &(Start){arguments, input, output});
}

int helper_finish(int helper)
{
    int status;

    return helper > 0 && waitpid(helper, &status, 0) == helper && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : -1;
}

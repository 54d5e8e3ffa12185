/* By system calls: fork would run the program's handlers, and posix_spawn would call its malloc. */
#include "native/host/helper.h"

#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int helper_start(char *const arguments[], int input, int output)
{
    static const long default_action[8];

    /* If the program ignores SIGCHLD, there would be no status to wait for. */
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));

    int helper = (int)syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L);
    if (helper == 0) {
        dup2(input, STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        syscall(SYS_execve, arguments[0], arguments, (char *[]){NULL});
        syscall(SYS_exit_group, HELPER_NOT_FOUND);
    }
    return helper;
}

int helper_finish(int helper)
{
    int status;

    return helper > 0 && waitpid(helper, &status, 0) == helper && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : -1;
}

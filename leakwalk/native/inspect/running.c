#include "native/inspect/running.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int run_program(const char *const *arguments, int input, int output)
{
    posix_spawn_file_actions_t actions;
    int status = -1;
    pid_t child;

    signal(SIGCHLD, SIG_DFL); /* If it were ignored, waitpid would fail. */
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (posix_spawnp(&child, *arguments, &actions, NULL, (char *const *)arguments, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

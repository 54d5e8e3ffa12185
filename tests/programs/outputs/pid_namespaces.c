/* Keeps 6000 bytes, and has two children in turn that keep 6001 and 6002. Each is process 1 of a
 * new pid namespace. With the argument "exec", they first run this program again. */
#define _GNU_SOURCE
#include "testing.h"

#include <sched.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int is_child(void)
{
    int status = 0;
    pid_t child = fork();

    REQUIRE(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
    return child == 0;
}

/* Only the children of the process that asks are in the new namespace. */
static void run_in_namespace(char *program, const char *size, int execs)
{
    if (!is_child())
        return;
    REQUIRE(unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0);
    if (is_child()) {
        REQUIRE(getpid() == 1);
        REQUIRE(!execs || execl(program, program, "keep", size, NULL) == 0);
        ALLOCATE(strtol(size, NULL, 10));
    }
    exit(0);
}

int main(int count, char **arguments)
{
    if (count == 3) {
        ALLOCATE(strtol(arguments[2], NULL, 10));
        return 0;
    }
    run_in_namespace(arguments[0], "6001", strcmp(arguments[1], "exec") == 0);
    run_in_namespace(arguments[0], "6002", strcmp(arguments[1], "exec") == 0);
    ALLOCATE(6000);
    return 0;
}

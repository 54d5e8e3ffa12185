/* Keeps 8001 bytes, and then ends in the way that its argument names. */
#include "testing.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

OPAQUE static void in_child(void)
{
    ALLOCATE(8002);
}

OPAQUE static void fork_child(void)
{
    pid_t child = fork();

    if (child == 0) {
        in_child();
        exit(0);
    }
    waitpid(child, NULL, 0);
    printf("%d %d\n", getpid(), child);
}

OPAQUE static void become_daemon(void)
{
    pid_t parent = getpid();

    if (fork())
        exit(0);
    while (getppid() == parent)
        usleep(10000);
    REQUIRE(setsid() > 0 && chdir("/") == 0);
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        close(descriptor);
    in_child();
    AFTERWARDS();
}

int main(int count, char **arguments)
{
    const char *way = count > 1 ? arguments[1] : "";

    if (strcmp(way, "second-image") == 0) {
        ALLOCATE(8003);
        return 0;
    }
    ALLOCATE(8001);
    if (strcmp(way, "crash") == 0)
        *(volatile int *)8 = 0;
    if (strcmp(way, "abort") == 0)
        abort();
    if (strcmp(way, "_exit") == 0)
        _exit(7);
    if (strcmp(way, "exec") == 0 && chdir("/") == 0)
        execv(arguments[2], arguments + 2);
    if (strcmp(way, "system") == 0)
        return system("true");
    if (strcmp(way, "fork") == 0)
        fork_child();
    if (strcmp(way, "daemon") == 0)
        become_daemon();
    return 0;
}

/* A master that ends before its only worker, in the way that its argument names. After the fork,
 * each keeps a block of its own size, has numbered files written, and prints its number. */
#include "testing.h"

#include <leakwalk.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void work(int size)
{
    ALLOCATE(size);
    USE(LEAKWALK_SNAPSHOT(NULL));
    dprintf(STDOUT_FILENO, "%d\n", getpid());
}

int main(int count, char **arguments)
{
    const char *way = count > 1 ? arguments[1] : "";
    pid_t master = getpid();
    int orders[2];

    REQUIRE(pipe(orders) == 0);
    if (strcmp(way, "nobody") == 0)
        REQUIRE(setuid(65534) == 0);
    if (strcmp(way, "alone") != 0 && fork() == 0) {
        close(orders[1]);
        if (read(orders[0], &(char){0}, 1) == 1)
            kill(master, SIGKILL);
        while (getppid() == master)
            usleep(1000);
        work(6002);
        return 0;
    }
    if (strcmp(way, "exec") == 0)
        execl(arguments[0], arguments[0], "alone", NULL);
    work(6001);
    /* Valgrind would still write its files if it killed itself. */
    if (strcmp(way, "killed") == 0 && write(orders[1], "k", 1) == 1)
        pause();
    return 0;
}

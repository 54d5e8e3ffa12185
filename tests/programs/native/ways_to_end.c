/* Loses 100 blocks of 30,000 bytes, and ends in the way that it is told. */
#define _GNU_SOURCE
#include "testing.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

OPAQUE static void lose(void)
{
    for (int i = 0; i < 100; i++)
        ALLOCATE(30000); /* @lost */

    void *volatile other = malloc(1); /* It takes the last block's place in the registers. */

    free(other);
}

OPAQUE static int overflow(volatile const char *outer)
{
    volatile char frame[1000] = {*outer};

    return *outer ? 0 : overflow(frame) + frame[1];
}

static void do_nothing(int signal)
{
    (void)signal;
}

int main(int count, char **arguments)
{
    const char *way = arguments[count - 1];

    lose();
    wipe_stack();
    if (strcmp(way, "quick_exit") == 0)
        quick_exit(0);
    if (strcmp(way, "exit_group") == 0)
        syscall(SYS_exit_group, 0);
    if (strcmp(way, "overflow") == 0)
        return overflow("");
    if (strcmp(way, "handled abort") == 0) {
        signal(SIGABRT, do_nothing);
        abort();
    }
    if (strcmp(way, "no descriptors") == 0) {
        while (open("/dev/null", O_RDONLY) >= 0)
            ;
    }
    if (strcmp(way, "replaced") == 0)
        REQUIRE(unlink(arguments[0]) == 0 && symlink("/bin/true", arguments[0]) == 0);
    raise(atoi(way));
}

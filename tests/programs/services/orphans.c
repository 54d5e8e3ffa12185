/* A master that ends before its three workers. Each process prints its number and the size of the
 * block that it alone has. */
#include "testing.h"

#include <unistd.h>

static void keep(int size)
{
    ALLOCATE(size);
    dprintf(STDOUT_FILENO, "%d %d\n", getpid(), size);
}

int main(void)
{
    pid_t master = getpid();

    for (int worker = 1; worker <= 3; worker++) {
        if (fork() == 0) {
            while (getppid() == master)
                usleep(10000);
            keep(5000 + worker);
            return 0;
        }
    }
    keep(5000);
}

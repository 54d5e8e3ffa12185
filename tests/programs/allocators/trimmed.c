/* Grows the break by 6 MB, has glibc trim it again, and waits for the end of its input. */
#include "testing.h"

#include <poll.h>
#include <unistd.h>

int main(void)
{
    static void *blocks[1000];
    char *before = sbrk(0);

    for (int i = 0; i < 1000; i++)
        USE(blocks[i] = malloc(6000));
    REQUIRE((char *)sbrk(0) - before > 5000000);
    for (int i = 0; i < 1000; i++)
        free(blocks[i]);
    REQUIRE((char *)sbrk(0) - before < 500000 && write(1, "ready\n", 6) == 6);
    while (poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, 10) == 0)
        continue;
    return 0;
}

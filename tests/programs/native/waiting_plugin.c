/* Its constructor prints a line, and then keeps the loader's lock until it gets SIGUSR1. */
#include "testing.h"

#include <signal.h>
#include <unistd.h>

__attribute__((constructor)) static void wait_for_signal(void)
{
    sigset_t go_on;

    sigemptyset(&go_on);
    sigaddset(&go_on, SIGUSR1);
    REQUIRE(write(1, "\n", 1) == 1 && sigwait(&go_on, &(int){0}) == 0);
}

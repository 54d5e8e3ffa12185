/* Sends itself SIGUSR2 and then SIGWINCH, with both blocked, and prints the first that it gets in
 * the way that its argument names. */
#define _GNU_SOURCE
#include "testing.h"

#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    struct signalfd_siginfo info;
    sigset_t both;

    REQUIRE(count == 2);
    sigemptyset(&both);
    sigaddset(&both, SIGUSR2);
    sigaddset(&both, SIGWINCH);
    sigprocmask(SIG_BLOCK, &both, NULL);
    int descriptor = signalfd(-1, &both, 0);
    kill(getpid(), SIGUSR2);
    kill(getpid(), SIGWINCH);
    if (strcmp(arguments[1], "signalfd") == 0) {
        REQUIRE(read(descriptor, &info, sizeof info) == sizeof info);
        printf("%u\n", info.ssi_signo);
    } else {
        /* A timeout that 32 bits cannot hold makes glibc use the call for 64-bit time. */
        struct timespec timeout = {(time_t)(sizeof(time_t) == 8 ? 1LL << 32 : 100), 0};

        printf("%d\n", sigtimedwait(&both, NULL, &timeout));
    }
    usleep(100000);
}

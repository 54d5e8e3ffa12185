/* Asks for a walk that would take minutes, at its first line of input: a few megabytes of pointers
 * are mapped thousands of times. */
#define _GNU_SOURCE
#include "testing.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

enum { SIZE = 16 << 20, COPIES = 4000 };

int main(void)
{
    int file = memfd_create("words", 0);
    char *beyond = &((char *)malloc(10))[11];

    REQUIRE(ftruncate(file, SIZE) == 0);
    for (int copy = 0; copy < COPIES; copy++) {
        char **words = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

        for (size_t i = 0; copy == 0 && i < SIZE / sizeof *words; i++)
            words[i] = beyond;
    }
    signal(SIGINT, SIG_DFL);
    setlinebuf(stdout);
    puts("ready");
    getchar();
    VALGRIND_MONITOR_COMMAND("leak_check");
    pause();
}

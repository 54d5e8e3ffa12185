#include "in_child.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/platform.h"

/* libFuzzer's counter of each branch. The linker sends their announcement here first. */
static uint8_t *coverage, *shared;
static size_t coverage_bytes;

void announce(uint8_t *start, uint8_t *end) __asm__("__real___sanitizer_cov_8bit_counters_init");
void overhear(uint8_t *start, uint8_t *end) __asm__("__wrap___sanitizer_cov_8bit_counters_init");
__attribute__((no_sanitize("coverage"))) void overhear(uint8_t *start, uint8_t *end)
{
    coverage = start;
    coverage_bytes = end - start;
    announce(start, end);
}

/* libFuzzer's thread that watches memory could hold a lock at the fork, and so hang the child. */
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    static char **longer;

    longer = calloc(*count + 3, sizeof *longer);
    memcpy(longer, *arguments, *count * sizeof *longer);
    longer[(*count)++] = "-rss_limit_mb=0";
    longer[(*count)++] = "-malloc_limit_mb=2048";
    *arguments = longer;
    return 0;
}

static void hand_back(void)
{
    memcpy(shared, coverage, coverage_bytes);
    _exit(0);
}

void fuzz_in_child(void (*subject)(void), unsigned most_seconds, bool may_exit)
{
    int status;

    shared = shared
                 ?: mmap(NULL, coverage_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                         -1, 0);
    if (fork() == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(most_seconds);
        if (may_exit)
            atexit(hand_back);
        subject();
        hand_back();
    }
    while (wait(&status) < 0)
        CHECK(errno == EINTR);
    CHECK(status == 0);
    memcpy(coverage, shared, coverage_bytes);
}

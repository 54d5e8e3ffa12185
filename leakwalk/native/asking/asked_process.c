#include "native/asking/asked_process.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "native/observer/process/proc.h"
#include "native/observer/serving/questions.h"

static long stat_number(unsigned field)
{
    return strtol(questions_stat_field(field), NULL, 10);
}

/* The first thread can end before the others. */
bool asked_process_has_ended(void)
{
    char state = *questions_stat_field(STAT_STATE);

    return !state || ((state == 'Z' || state == 'X') && stat_number(STAT_THREADS) <= 1);
}

bool asked_process_is_new(void)
{
    enum { SECONDS = 2 };
    ULong start = strtoull(questions_stat_field(STAT_START), NULL, 10);
    ULong ticks = sysconf(_SC_CLK_TCK);
    struct timespec now;

    clock_gettime(CLOCK_BOOTTIME, &now);
    return start &&
           now.tv_sec * ticks + now.tv_nsec / (1000000000 / ticks) - start < SECONDS * ticks;
}

bool asked_process_is_stopped(void)
{
    return *questions_stat_field(STAT_STATE) == 'T';
}

/* It has a number for each namespace from that of /proc inwards. */
bool asked_process_shares_pids(void)
{
    const char *numbers = proc_field(proc_text("status"), "NSpid");

    return numbers[strcspn(numbers, "\t\n")] != '\t';
}

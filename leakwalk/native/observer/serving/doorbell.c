#include "native/observer/serving/doorbell.h"

#include <pthread.h>
#include <sys/eventfd.h>

#include "native/observer/base/host.h"
#include "native/observer/reading/counters_file.h"
#include "native/shared/system_calls.h"

static int bell;
static bool is_unmapped;

/* A process that keeps changing the word must not keep us busy. */
static void *watch_requests(void *unused)
{
    volatile CountersHeader *header = counters_file.header;

    for (unsigned rounds = 1;; rounds++) {
        uint32_t state = header->request_state;

        header->pulse = header->pulse + 1 ?: 1;
        if (state == REQUEST_MADE)
            eventfd_write(bell, 1);
        futex_wait((uint32_t *)&header->request_state, state, PULSE_MS);
        if (rounds % 64 == 0)
            usleep(1000);
    }
    return unused;
}

static void *watch_mappings(void *unused)
{
    __atomic_store_n(&is_unmapped, counters_file_is_unmapped(&counters_file, true),
                     __ATOMIC_RELEASE);
    eventfd_write(bell, 1);
    return unused;
}

int doorbell_start(void)
{
    pthread_attr_t small;
    pthread_t thread;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    if ((bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0 ||
        pthread_create(&thread, &small, watch_requests, NULL) != 0 ||
        pthread_create(&thread, &small, watch_mappings, NULL) != 0)
        fail(1, "the observer cannot start its threads, so nothing is recorded");
    pthread_attr_destroy(&small);
    return bell;
}

void doorbell_clear(void)
{
    eventfd_read(bell, &(eventfd_t){0});
}

bool doorbell_says_unmapped(void)
{
    return __atomic_load_n(&is_unmapped, __ATOMIC_ACQUIRE);
}

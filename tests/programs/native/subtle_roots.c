/* Each case keeps blocks of 1,111 bytes and loses blocks of 2,222, ten of each, in a way that a
 * recorder could get wrong. */
#define _GNU_SOURCE
#include "testing.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

enum { BLOCKS = 10, KEPT = 1111, LOST = 2222, PAGE = 65536 };

static void *volatile globals[BLOCKS];
static __thread void *volatile own[BLOCKS];

OPAQUE static void fill(void *volatile *pointers, size_t size)
{
    for (int i = 0; i < BLOCKS; i++)
        pointers[i] = malloc(size);
}

static void *map_page(void)
{
    return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void in_thread(void *(*routine)(void *))
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void lose_and_keep(void)
{
    fill(globals, LOST);
    fill(globals, KEPT);
}

static void kept_from_children(void)
{
    void *page = map_page();

    REQUIRE(madvise(page, PAGE, MADV_DONTFORK) == 0);
    fill(page, LOST);
    fill(page, KEPT);
}

static void *fill_own(void *unused)
{
    fill(own, LOST);
    return unused;
}

static void variables_of_a_joined_thread(void)
{
    in_thread(fill_own);
    fill(own, KEPT);
}

/* The pointers stay in free memory, and the advice splits the heap's mapping. */
static void *free_the_holder(void *unused)
{
    void **holder = malloc(PAGE);

    fill(holder + 8, LOST);
    REQUIRE(madvise((char *)holder - (size_t)holder % getpagesize(), 1, MADV_DONTDUMP) == 0);
    free(holder);
    return unused;
}

static void split_heap_of_a_thread(void)
{
    in_thread(free_the_holder);
    fill(globals, KEPT);
}

/* glibc 2.42 guards each thread's stack so. Linux has had it since 6.13. */
static void guard_inside_a_mapping(void)
{
    enum { INSTALL_GUARD = 102 };
    char *page = map_page();

    madvise(page, getpagesize(), INSTALL_GUARD);
    fill(globals, LOST);
    fill((void **)(page + PAGE) - BLOCKS, KEPT);
    memset((void *)globals, 0, sizeof globals);
}

/* Whichever of these the allocator defines for itself. */
static void other_entries(void)
{
    void (*free_sized)(void *, size_t) = dlsym(RTLD_DEFAULT, "free_sized");
    char text[LOST];

    memset(text, 'x', LOST - 1);
    text[LOST - 1] = '\0';
    for (int i = 0; i < BLOCKS; i++) {
        globals[i] = strdup(text);
        globals[i] = reallocarray(malloc(5), KEPT, 1);
    }
    for (int i = 0; i < BLOCKS; i++)
        free_sized(malloc(300 + 64 * i), 300 + 64 * i);
}

static int end_at_once(void *unused)
{
    (void)unused;
    return 0;
}

/* Leaves 2 * BLOCKS descriptors and BLOCKS threads. */
static void other_resources(void)
{
    volatile int flags = O_RDONLY;
    struct timespec far = {1 << 30, 0};

    for (int i = 0; i < BLOCKS; i++) {
        char name[] = "XXXXXX";
        pthread_t joined;
        thrd_t left;

        REQUIRE(open("/dev/null", flags) >= 0 && mkostemp(name, O_CLOEXEC) >= 0);
        REQUIRE(thrd_create(&left, end_at_once, NULL) == thrd_success);
        REQUIRE(pthread_create(&joined, NULL, fill_own, NULL) == 0);
        REQUIRE(pthread_clockjoin_np(joined, NULL, CLOCK_MONOTONIC, &far) == 0);
    }
    usleep(200000);
}

int main(int count, char **arguments)
{
    void (*chosen)(void) = NULL;

#define CASE(name) chosen = strcmp(arguments[1], #name) == 0 ? name : chosen
    REQUIRE(count == 2);
    CASE(lose_and_keep);
    CASE(kept_from_children);
    CASE(variables_of_a_joined_thread);
    CASE(split_heap_of_a_thread);
    CASE(guard_inside_a_mapping);
    CASE(other_entries);
    CASE(other_resources);
    REQUIRE(chosen);
    chosen();
    wipe_stack();
}

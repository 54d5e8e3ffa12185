/* shuffled_heap BLOCKS WALKS: two threads keep moving the only pointers to the blocks, while the
 * first has the heap walked so many times. One block of 4,321 bytes is lost. It prints the longest
 * that a move was held up, in milliseconds, and how many KiB it gained after the first walk began.
 */
#include "leakwalk.h"
#include "testing.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { THREADS = 2, SLOTS = 24, BATCH = 200 };

typedef struct Node {
    struct Node *volatile slots[SLOTS];
} Node;

typedef struct {
    Node *volatile *tops;
    size_t count;
    double longest;
} Share;

static volatile int goes_on = 1;

static double milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static Node *volatile *any_slot(const Share *share, unsigned *seed)
{
    return &share->tops[rand_r(seed) % share->count]->slots[rand_r(seed) % SLOTS];
}

/* A leaf is in a register as it moves. Now and then one is replaced. */
static void *shuffle(void *data)
{
    Share *share = data;
    unsigned seed = share->count;

    for (double last = milliseconds(); goes_on;) {
        for (int i = 0; i < BATCH; i++) {
            Node *volatile *from = any_slot(share, &seed);
            Node *volatile *to = any_slot(share, &seed);
            Node *moved = *from;

            *from = *to;
            *to = moved;
        }

        Node *volatile *slot = any_slot(share, &seed);

        free(*slot);
        *slot = malloc(sizeof(Node)); /* Unlike calloc, it gives the same memory again. */
        memset(*slot, 0, sizeof(Node));

        double now = milliseconds();

        share->longest = now - last > share->longest ? now - last : share->longest;
        nanosleep(&(struct timespec){0, 20000}, NULL);
        last = now;
    }
    return NULL;
}

static void build(Share *share, size_t count)
{
    share->tops = calloc(count, sizeof(Node *));
    share->count = count;
    for (size_t i = 0; i < count; i++) {
        share->tops[i] = malloc(sizeof(Node));
        for (int slot = 0; slot < SLOTS; slot++)
            share->tops[i]->slots[slot] = calloc(1, sizeof(Node));
    }
}

static long peak_size(void)
{
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

OPAQUE static void lose(void)
{
    ALLOCATE(4321);
    USE(NULL);
}

int main(int count, char **arguments)
{
    static Share shares[THREADS];
    pthread_t threads[THREADS];
    double longest = 0;

    REQUIRE(count == 3);
    lose();
    wipe_stack();
    for (int i = 0; i < THREADS; i++)
        build(&shares[i], atol(arguments[1]) / THREADS / (SLOTS + 1) + i);

    long before = peak_size();

    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, shuffle, &shares[i]) == 0);
    for (int i = atoi(arguments[2]); i > 0; i--)
        REQUIRE(LEAKWALK_SNAPSHOT(NULL));
    goes_on = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        longest = shares[i].longest > longest ? shares[i].longest : longest;
    }
    printf("%.1f %ld %ld\n", longest, before, peak_size() - before);
}

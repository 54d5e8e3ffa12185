/* random_heap SEED STEPS [filled | foreign-break | blocked-break]: threads allocate, free and lose
 * chains of blocks at random. Then it lists every block that it has had in blocks.txt, says
 * "ready", and aborts when it reads a line. A line of that file has an address, k, l or f for kept,
 * lost or freed, and the usable size. Unless it is "filled", a block has stale words beyond the
 * size that was asked for, and each word that could be a pointer has a line too: its block's
 * address, w, and the word. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 5, ENDING_THREADS = 2, SLOTS = 300, MOST_RECORDS = 1 << 20, INSIDE = 4 };

typedef struct Link {
    struct Link *next;
    uint32_t number; /* Of its record. */
} Link;

typedef struct {
    char address[17], state;
    char value[18];
} Record;

static Record *records;
static unsigned record_count, seed, steps;
static const char *mode = "";
static char *slots[THREADS][SLOTS]; /* The odd ones point inside their blocks. */
static Link *handed_over;
static __thread Link *volatile of_thread;
static pthread_barrier_t together, finished;

static size_t random_size(unsigned *state)
{
    unsigned kind = rand_r(state) % 1000;
    size_t most = kind < 700 ? 120 : kind < 950 ? 1200 : kind < 997 ? 20000 : 400000;

    return sizeof(Link) + rand_r(state) % most;
}

static void write_digits(char *to, unsigned count, uintptr_t number)
{
    for (; count--; number /= 16)
        to[count] = "0123456789abcdef"[number % 16];
}

static unsigned add_record(const void *block, char state, uintptr_t value)
{
    unsigned number = __atomic_fetch_add(&record_count, 1, __ATOMIC_RELAXED);
    Record *record = &records[number];

    memset(record, ' ', sizeof *record);
    write_digits(record->address, 16, (uintptr_t)block);
    write_digits(record->value + 1, 16, value);
    record->state = state;
    record->value[17] = '\n';
    return number;
}

static Link *recorded(Link *block, Link *next, size_t size)
{
    memset(block, 1, strcmp(mode, "filled") == 0 ? malloc_usable_size(block) : size);
    *block = (Link){next, add_record(block, 'k', malloc_usable_size(block))};
    return block;
}

static void record_words(void)
{
    const uintptr_t filler = UINTPTR_MAX / 255;

    for (unsigned i = 0, count = record_count; i < count; i++) {
        const uintptr_t *block = (void *)(uintptr_t)strtoull(records[i].address, NULL, 16);
        size_t words = strtoull(records[i].value, NULL, 16) / sizeof *block;

        for (size_t at = 0; records[i].state != 'f' && at < words; at++)
            if (block[at] > MOST_RECORDS && block[at] != filler)
                add_record(block, 'w', block[at]);
    }
}

static Link *allocate(unsigned *state, Link *next)
{
    size_t size = random_size(state);
    unsigned way = rand_r(state) % 20;

    return recorded(way == 0   ? memalign(16 << rand_r(state) % 10, size)
                    : way == 1 ? calloc(1, size)
                               : malloc(size),
                    next, size);
}

static Link *resize(unsigned *state, Link *block)
{
    size_t size = random_size(state);
    Link *next = block->next;

    records[block->number].state = 'f';
    return recorded(realloc(block, size), next, size);
}

static void free_chain(Link *block)
{
    for (Link *next; block; block = next) {
        next = block->next;
        records[block->number].state = 'f';
        ((Link *volatile)block)->next = NULL;
        free(block);
    }
}

static void lose_chain(Link *first, int as_cycle)
{
    Link *last = first;

    for (Link *block = first; block; block = block->next)
        records[(last = block)->number].state = 'l';
    if (as_cycle && last)
        last->next = first;
}

/* The other threads wait meanwhile, since any that has a block of the main heap can move the
 * break. */
static void interrupt_main_heap(unsigned thread)
{
    pthread_barrier_wait(&together);
    if (!thread && strcmp(mode, "foreign-break") == 0)
        memset(sbrk(5000), 1, 5000);
    else if (!thread && mmap(sbrk(0), 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                             0) == MAP_FAILED)
        abort();
    pthread_barrier_wait(&together);
}

__attribute__((noinline)) static void work(unsigned thread)
{
    unsigned state = seed * THREADS + thread;

    for (unsigned step = 0; step < steps; step++) {
        unsigned slot = rand_r(&state) % SLOTS;
        unsigned action = rand_r(&state) % 100;
        Link *chain =
            slots[thread][slot] ? (Link *)(slots[thread][slot] - slot % 2 * INSIDE) : NULL;

        if (action < 72) {
            chain = allocate(&state, chain);
        } else if (action < 78) {
            chain = chain ? resize(&state, chain) : NULL;
        } else {
            if (action < 90)
                free_chain(chain);
            else if (action < 95)
                free_chain(__atomic_exchange_n(&handed_over, chain, __ATOMIC_ACQ_REL));
            else
                lose_chain(chain, action % 2);
            chain = NULL;
        }
        slots[thread][slot] = chain ? (char *)chain + slot % 2 * INSIDE : NULL;
        if (step == steps / 3 && strstr(mode, "-break"))
            interrupt_main_heap(thread);
    }
}

static void *run_thread(void *number)
{
    unsigned thread = (uintptr_t)number;
    unsigned state = thread;

    /* An allocator sets a thread up with blocks of its own. Later, one could take the address of a
     * block that is listed as freed. */
    free(of_thread = malloc(1));
    of_thread = NULL;
    pthread_barrier_wait(&together);
    work(thread);
    if (thread >= THREADS - ENDING_THREADS)
        return NULL;

    Link *volatile on_stack = allocate(&state, NULL);

    of_thread = allocate(&state, NULL);
    pthread_barrier_wait(&finished);
    while (on_stack && thread)
        pause();
    on_stack->next = (Link *)slots[0][0];
    slots[0][0] = (char *)on_stack;
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_t threads[THREADS];
    char line[80];

    seed = atoi(arguments[1]);
    steps = atoi(arguments[2]);
    mode = count > 3 ? arguments[3] : "";
    records = mmap(NULL, MOST_RECORDS * sizeof *records, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_barrier_init(&together, NULL, THREADS);
    pthread_barrier_init(&finished, NULL, THREADS - ENDING_THREADS);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    for (uintptr_t i = 1; i < THREADS; i++)
        pthread_create(&threads[i], &small, run_thread, (void *)i);
    run_thread(0);
    for (unsigned i = THREADS - ENDING_THREADS; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    if (strcmp(mode, "filled") != 0)
        record_words();

    int file = open("blocks.txt", O_WRONLY | O_CREAT | O_TRUNC, 0644);

    if (write(file, records, record_count * sizeof *records) < 0)
        return 1;
    munmap(records, MOST_RECORDS * sizeof *records);
    if (write(1, "ready\n", 6) < 0)
        return 1;
    if (read(0, line, sizeof line) > 0)
        abort();
    return 0;
}

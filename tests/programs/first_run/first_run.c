/* Small programs that grow, each with one planted cause. The first argument names one. With a
 * second argument, it does the same work and is healthy. */
#include "alone.h"
#include "testing.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { KIB = 1 << 10, USERS = 4000 };

static int is_healthy;
static const char *own_path;
char *users[USERS];
char *summaries[USERS];
char *documents[USERS];
char untracked[32 << 20];

static void map_frames(void)
{
    for (int i = 0; i < 80; i++) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS;
        void *scratch = mmap(NULL, 1024 * KIB, PROT_WRITE, flags, -1, 0);
        void *frame = mmap(NULL, 256 * KIB, PROT_WRITE, flags, -1, 0); /* @anonymous */

        munmap(scratch, 1024 * KIB);
        if (is_healthy)
            munmap(frame, 256 * KIB);
    }
}

static void map_files(void)
{
    for (int i = 0; i < 100; i++) {
        int file = open(own_path, O_RDONLY);
        void *bytes = mmap(NULL, 512 * KIB, PROT_READ, MAP_PRIVATE, file, 0); /* @files */

        close(file);
        if (is_healthy)
            munmap(bytes, 512 * KIB);
    }
}

/* The healthy one keeps a pool open. */
static void load_icons(void)
{
    for (int i = 0; is_healthy && i < 30; i++)
        open("/dev/null", O_RDONLY);
    for (int i = 0; i < 600; i++) {
        int icon = open("/dev/null", O_RDONLY); /* @descriptors */

        if (is_healthy || i % 3)
            close(icon);
        if (i % 100 == 0)
            usleep(2000);
    }
}

static void *work(void *argument)
{
    return argument;
}

static void start_workers(void)
{
    for (int i = 0; i < 40; i++) {
        pthread_t worker;
        pthread_t other;

        pthread_create(&worker, NULL, work, NULL); /* @threads */
        if (is_healthy)
            pthread_detach(worker);
        pthread_create(&other, NULL, work, NULL);
        pthread_join(other, NULL);
    }
    wait_to_be_alone();
}

OPAQUE static void *counted_alloc(size_t size)
{
    size_t *header = malloc(sizeof *header + size);

    *header = size;
    return header + 1;
}

static void counted_free(void *block)
{
    if (block)
        free((size_t *)block - 1);
}

/* The healthy one has a cache that is as large, and goes on once that is full. */
static void remember_users(void)
{
    for (int id = 0; id < (is_healthy ? 25 : 1) * USERS; id++) {
        counted_free(users[id % USERS]);
        users[id % USERS] = counted_alloc(240); /* @wrapped */
        counted_free(counted_alloc(512));
    }
}

/* Prints the megabytes of documents below the highest summary, since none above it is pinned. */
static void summarise_documents(void)
{
    enum { DOCUMENT_BYTES = 6000 };
    uintptr_t highest = 0;
    double pinned = 0;

    for (int i = 0; i < USERS; i++) {
        documents[i] = memset(malloc(DOCUMENT_BYTES), 1, DOCUMENT_BYTES);
        summaries[i] = malloc(32); /* @pinned */
        if ((uintptr_t)summaries[i] > highest)
            highest = (uintptr_t)summaries[i];
    }
    for (int i = 0; i < USERS; i++) {
        if ((uintptr_t)documents[i] < highest)
            pinned += DOCUMENT_BYTES;
        free(documents[i]);
        if (is_healthy)
            free(summaries[i]);
    }
    dprintf(STDOUT_FILENO, "%.0f", pinned / KIB / KIB);
}

/* Each block but the last is lost. */
static void lose_requests(void)
{
    for (int i = 0; i < 100; i++) {
        users[0] = malloc(100); /* @lost */
        USE(users[0]);
        if (is_healthy)
            free(users[0]);
    }
}

static void fill_static_data(void)
{
    memset(untracked, 1, is_healthy ? 1024 * KIB : sizeof untracked);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"anonymous", map_frames},   {"files", map_files},
                 {"descriptors", load_icons}, {"threads", start_workers},
                 {"wrapped", remember_users}, {"pinned", summarise_documents},
                 {"lost", lose_requests},     {"static", fill_static_data}};

    own_path = arguments[0];
    is_healthy = count > 2;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(arguments[1], cases[i].name) == 0)
            cases[i].run();
    }
    return 0;
}

/* Leaks that hide. The first argument names one. */
#include "testing.h"

#include <poll.h>
#include <string.h>

enum { SLOTS = 2000, REQUESTS = 20000 };

typedef struct Buffer {
    struct Buffer *next;
} Buffer;

Buffer *cache[SLOTS], *retries, *events;
void *volatile latest;
static int is_job;

OPAQUE static Buffer *new_buffer(int kind, Buffer *next)
{
    Buffer *buffer = calloc(1, kind ? 200 + (size_t)(rand() % 8000) : 1000); /* @constructor */

    buffer->next = next;
    return buffer;
}

static void churn(int slot)
{
    free(cache[slot]);
    cache[slot] = new_buffer(1, NULL);
}

/* As a service does. With "job" as the second argument it only looks, as a job does for a key. */
static void wait_for_request(int request)
{
    if (request % 1000 == 0)
        poll(NULL, 0, is_job ? 0 : 1);
}

/* 200 KB leak through the constructor of a cache of 8 MB. */
static void share_a_constructor(void)
{
    for (int request = 0; request < REQUESTS; request++) {
        wait_for_request(request);
        churn(request < SLOTS ? request : rand() % SLOTS);
        if (request % 100 == 0)
            retries = new_buffer(0, retries); /* @shared */
    }
}

OPAQUE static Buffer *push(Buffer **list, Buffer *buffer)
{
    buffer->next = *list;
    return *list = buffer;
}

static void free_list(Buffer **list)
{
    for (Buffer *next; *list; *list = next) {
        next = (*list)->next;
        free(*list);
    }
}

/* Two lists, one a fiftieth of the other, are freed before exit is called. */
static void tidy_up(void)
{
    for (int request = 0; request < REQUESTS; request++) {
        wait_for_request(request);
        for (int i = 0; i < 5; i++)
            free(latest = malloc(50));
        push(&events, malloc(500)); /* @tidy */
        if (request % 10 == 0)
            push(&retries, malloc(100)); /* @beside */
    }
    free_list(&events);
    free_list(&retries);
}

OPAQUE static void place_buffer(int request, int times_out)
{
    Buffer *buffer = calloc(1, times_out ? 1000 : 200 + (size_t)(rand() % 8000)); /* @stack */
    int slot = request < SLOTS ? request : rand() % SLOTS;

    if (times_out) {
        push(&retries, buffer);
    } else {
        free(cache[slot]);
        cache[slot] = buffer;
    }
}

/* The same leak and cache, from one stack. */
static void share_a_stack(void)
{
    for (int request = 0; request < REQUESTS; request++) {
        wait_for_request(request);
        place_buffer(request, request % 100 == 0);
    }
}

static void share_a_stack_and_tidy_up(void)
{
    share_a_stack();
    free_list(&retries);
    for (int slot = 0; slot < SLOTS; slot++)
        free(cache[slot]);
}

/* Nearly all the work is over before this pile begins, and it is small beside the heap. */
static void pile_up_late(void)
{
    for (int request = 0; request < REQUESTS; request++)
        churn(request % SLOTS);
    for (int request = 0; request < 3000; request++)
        push(&events, malloc(500)); /* @late */
    free_list(&events);
}

static void free_events(void)
{
    free_list(&events);
}

static void tidy_up_at_exit(void)
{
    atexit(free_events);
    for (int request = 0; request < REQUESTS; request++) {
        free(latest = malloc(50));
        push(&events, malloc(2000)); /* @atexit */
    }
}

OPAQUE static void start_up(int depth)
{
    if (depth) {
        start_up(depth - 1);
        start_up(depth - 1);
    }
    for (int i = 0; i < 10; i++)
        free(latest = malloc(50));
    USE(depth);
}

/* A window's start-up has many stacks and most of the work. Then it keeps a picture at each event,
 * until it is closed. */
static void pile_up_in_a_window(void)
{
    start_up(10);
    for (int event = 0; event < 300; event++) {
        wait_for_request(event * 100);
        push(&events, calloc(1, 16000)); /* @window */
    }
    free_list(&events);
}

/* In each ring a small block and a large one hold each other, and the small one is born first. */
static void lose_cycles(void)
{
    for (int i = 0; i < 100; i++) {
        Buffer *small = latest = malloc(24);

        small->next = latest = malloc(40); /* @cycles */
        small->next->next = small;
    }
    latest = NULL;
}

/* The C library's list of the environment is the shorter way to these. */
static void share_with_a_library(void)
{
    for (int i = 0; i < 500; i++) {
        char *setting = calloc(1, 2000); /* @library */
        Buffer *entry = push(&events, calloc(2, sizeof(Buffer)));

        setting[0] = (char)('A' + i % 26), setting[1] = (char)('A' + i / 26), setting[2] = '=';
        putenv(((char **)entry)[1] = setting);
    }
}

static void lose_one(void)
{
    latest = malloc(24); /* @one */
    latest = NULL;
}

/* Four lines lose more at the start than one does in all the requests. */
static void lose_at_start_up_and_later(void)
{
    ALLOCATE(100000);
    ALLOCATE(90000);
    ALLOCATE(80000);
    ALLOCATE(70000);
    for (int request = 0; request < 1000; request++)
        latest = malloc(24); /* @again */
    latest = NULL;
}

static void lose_a_ring(void)
{
    Buffer *first = NULL;

    for (int i = 0; i < 100; i++) {
        push(&events, malloc(24)); /* @ring */
        first = first ?: events;
    }
    first->next = events;
    events = NULL;
}

OPAQUE static char *copy_text(const char *text)
{
    return strcpy(malloc(strlen(text) + 1), text); /* @copy */
}

static void lose_through_a_helper(void)
{
    for (int i = 0; i < 10; i++) {
        free(copy_text("name"));
        free(copy_text("path"));
        free(copy_text("user"));
        latest = copy_text("host"); /* @helper */
    }
    latest = NULL;
}

OPAQUE static void clear_stack(void)
{
    char room[4096] = {0};

    USE(room);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"shared", share_a_constructor},
                 {"tidy", tidy_up},
                 {"stack", share_a_stack},
                 {"stack-tidy", share_a_stack_and_tidy_up},
                 {"late", pile_up_late},
                 {"cycles", lose_cycles},
                 {"library", share_with_a_library},
                 {"one", lose_one},
                 {"ring", lose_a_ring},
                 {"helper", lose_through_a_helper},
                 {"window", pile_up_in_a_window},
                 {"atexit", tidy_up_at_exit},
                 {"again", lose_at_start_up_and_later}};

    is_job = count > 2;
    for (size_t i = 0; count > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(arguments[1], cases[i].name) == 0)
            cases[i].run();
    }
    clear_stack();
    return 0;
}

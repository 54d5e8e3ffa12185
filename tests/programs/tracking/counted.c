/* Hand-written counts. Of 300 objects of each kind, a line keeps a reference to every third.
 * With an argument, nothing keeps one, but blocks that have sizes and lengths are lost. */
#include <pthread.h>
#include <stdatomic.h>

#include "testing.h"

enum { OBJECTS = 300 };

static int is_faulty;

typedef struct {
    int length, items[8];
    long uses;
    short count; /* Each step is wrapped in casts, which ARM makes of masks and shifts. */
} Plain;

OPAQUE static Plain *plain_new(void)
{
    Plain *plain = calloc(1, sizeof *plain); /* @plain_new */

    plain->count = 1;
    return plain;
}

OPAQUE static void retain(Plain *plain)
{
    plain->count++;
}

OPAQUE static void release(Plain *plain)
{
    if (--plain->count == 0)
        free(plain);
}

OPAQUE static void borrow(Plain *plain, int forgets)
{
    retain(plain); /* @borrow */
    plain->uses++;
    if (!forgets)
        release(plain); /* @borrow_end */
    AFTERWARDS();
}

static Plain *volatile shelf[OBJECTS];

OPAQUE static void shelve(Plain *plain, int place)
{
    retain(plain); /* @shelve */
    shelf[place] = plain;
}

OPAQUE static void clear_shelf(int skips)
{
    for (int place = 0; place < OBJECTS; place++) {
        if (shelf[place] && !(skips && place % 3 == 0))
            release(shelf[place]); /* @clear_shelf */
        shelf[place] = NULL;
    }
}

OPAQUE static void use_plain(int mistake)
{
    for (int n = 0; n < OBJECTS; n++) {
        Plain *plain = plain_new();

        borrow(plain, mistake == 1 && n % 3 == 0);
        shelve(plain, n);
        if (mistake != 2 || n % 3)
            release(plain); /* @use_plain */
    }
    clear_shelf(mistake == 3);
}

/* It starts at zero, and its steps are inlined. */
typedef struct {
    atomic_int count;
} Shared;

INLINED void shared_ref(Shared *shared)
{
    atomic_fetch_add(&shared->count, 1);
}

INLINED void shared_unref(Shared *shared)
{
    int count = atomic_load(&shared->count);

    while (!atomic_compare_exchange_weak(&shared->count, &count, count - 1))
        ;
    if (count == 1)
        free(shared);
}

static Shared *volatile handed_over[OBJECTS];

OPAQUE static void *work(void *forgets)
{
    for (int n = 0; n < OBJECTS; n++) {
        Shared *shared = handed_over[n];

        handed_over[n] = NULL;
        shared_ref(shared); /* @work */
        USE(shared);
        if (!forgets || n % 3)
            shared_unref(shared);
        USE(shared);
        shared_unref(shared);
    }
    return NULL;
}

OPAQUE static void use_shared(void)
{
    pthread_t worker;

    for (int n = 0; n < OBJECTS; n++) {
        handed_over[n] = calloc(1, sizeof(Shared));
        shared_ref(handed_over[n]);
    }
    pthread_create(&worker, NULL, work, is_faulty ? &worker : NULL);
    pthread_join(worker, NULL);
}

/* It is never freed, and is still held at the end. */
static Plain *volatile settings;

OPAQUE static void consult(int forgets)
{
    settings->count++; /* @consult */
    USE(settings);
    if (!forgets && --settings->count == 0)
        free(settings);
}

typedef struct Link {
    struct Link *next;
} Link;

typedef struct {
    int length;
    Link *first;
} List;

OPAQUE static void push(List *list, Link *link)
{
    link->next = list->first;
    list->first = link;
    list->length++;
}

OPAQUE static int pop(List *list)
{
    list->first = list->first->next;
    return --list->length == 0;
}

OPAQUE static void lose_containers(int n)
{
    static Link links[4];
    Plain *stack = calloc(1, sizeof *stack);
    List *list = calloc(1, sizeof *list);

    stack->length = list->length = 1;
    list->first = &links[3];
    for (int i = 0; i < 3; i++) {
        USE(stack);
        stack->items[stack->length++] = i;
        push(list, &links[i]);
    }
    for (stack->uses = 1; stack->uses < 3; stack->uses++)
        USE(stack);
    do {
        USE(stack->items[--stack->length]);
    } while (!pop(list) && n % 2);
    if (n % 2) {
        free(stack);
        free(list);
    }
}

int main(int count, char **arguments)
{
    (void)arguments;
    is_faulty = count == 1;
    use_plain(is_faulty ? 1 : 0);
    use_plain(is_faulty ? 2 : 0);
    use_plain(is_faulty ? 3 : 0);
    use_shared();
    settings = plain_new();
    for (int n = 0; n < OBJECTS; n++) {
        consult(is_faulty && n % 3 == 0);
        lose_containers(n);
    }
    wipe_stack();
}

/* Prints how many of its 48-byte blocks the collector has marked, by the collector's own account.
 * Some are held, some only by finalizers or by an atomic block, and some come in a batch. */
#define GC_THREADS
#include "testing.h"

#include <gc.h>
#include <gc/gc_mark.h>
#include <pthread.h>

enum { COUNT = 3000, SIZE = 48 };

static GC_hidden_pointer *made; /* Invisible to the collector. */
void *held[COUNT / 3], **atomic, *batch;

static void finalize(void *block, void *unused)
{
    (void)block, (void)unused;
}

OPAQUE static void *make(void *unused)
{
    atomic = GC_MALLOC_ATOMIC(COUNT * sizeof *atomic);
    for (int i = 0; i < COUNT; i++) {
        void *block = atomic[i] = GC_MALLOC(SIZE); /* @make */

        made[i] = GC_HIDE_POINTER(block);
        if (i % 3 == 0)
            held[i / 3] = block;
        else if (i % 30 == 1)
            GC_REGISTER_FINALIZER(block, finalize, NULL, NULL, NULL);
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    long marked = 0;
    long batched = 0;

    GC_INIT();
    GC_set_finalize_on_demand(1);
    GC_disable();
    made = calloc(COUNT, sizeof *made);
    pthread_create(&thread, NULL, make, NULL);
    pthread_join(thread, NULL);
    batch = GC_malloc_many(200); /* @batch */
    GC_enable();
    GC_gcollect();
    for (int i = 0; i < COUNT; i++)
        marked += GC_base(GC_REVEAL_POINTER(made[i])) && GC_is_marked(GC_REVEAL_POINTER(made[i]));
    for (void *block = batch; block; block = GC_NEXT(block))
        batched++;
    printf("%ld %ld\n", marked, batched);
    return 0;
}

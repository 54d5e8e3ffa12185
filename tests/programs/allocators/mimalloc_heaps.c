/* Destroys and deletes mimalloc's heaps. Blocks of 1001 to 1007 bytes outlive them. */
#include "testing.h"

#include <mimalloc.h>
#include <pthread.h>
#include <stdint.h>

void *held[7];

static void *in_another_thread(void *unused)
{
    held[0] = mi_malloc(1001);
    return unused;
}

OPAQUE static void destroy_the_default(void)
{
    mi_heap_t *heap = mi_heap_new();
    void *moves_in = mi_malloc(10);
    void *stays_out = mi_malloc(1000);
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, in_another_thread, NULL) == 0);
    mi_heap_set_default(heap);
    USE(mi_malloc(2001));
    USE(malloc(2002));
    USE(mi_strdup("gone"));
    USE(mi_realloc(moves_in, 2003));
    held[1] = mi_realloc(stays_out, 1002);
    REQUIRE(held[1] == stays_out && pthread_join(thread, NULL) == 0);
    mi_heap_destroy(heap);
    held[2] = mi_malloc(1003);
}

OPAQUE static void delete_and_reuse(void)
{
    mi_heap_t *heap = mi_heap_new();
    uintptr_t address = (uintptr_t)heap;

    mi_heap_set_default(heap);
    held[3] = mi_malloc(1004);
    mi_heap_delete(heap);
    held[4] = mi_malloc(1005);

    uintptr_t latest;
    do {
        heap = mi_heap_new();
        latest = (uintptr_t)heap;
        held[5] = mi_realloc(mi_heap_malloc(heap, 10), 1006);
        USE(mi_heap_recalloc(heap, mi_malloc(10), 2, 1004));
        USE(mi_heap_strdup(heap, "gone"));
        mi_heap_destroy(heap);
        if (latest != address)
            mi_free(held[5]);
    } while (latest != address);
}

OPAQUE static void fail(void)
{
    char path[4096];

    held[6] = mi_malloc(1007);
    REQUIRE(!mi_expand(held[6], 100000));
    REQUIRE(!mi_reallocf(mi_malloc(2004), PTRDIFF_MAX));
    REQUIRE(mi_realpath("/", path) && path[0] == '/');
}

int main(void)
{
    destroy_the_default();
    delete_and_reuse();
    fail();
    return 0;
}

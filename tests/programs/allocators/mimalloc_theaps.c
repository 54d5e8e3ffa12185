/* Reaches mimalloc 3's heaps through their theaps, and then destroys or deletes them. Blocks of
 * 1001 to 1004 bytes outlive them. */
#include "testing.h"

#include <pthread.h>

/* The system's mimalloc.h is of an earlier release. */
void *mi_malloc(size_t size);
void *mi_heap_new(void);
void mi_heap_delete(void *heap);
void mi_heap_destroy(void *heap);
void *mi_heap_theap(void *heap);
void *mi_theap_get_default(void);
void *mi_theap_set_default(void *theap);
void *mi_theap_malloc(void *theap, size_t size);
void *mi_theap_zalloc(void *theap, size_t size);

void *held[4];

static void *in_another_thread(void *heap)
{
    USE(mi_theap_malloc(mi_heap_theap(heap), 2001));
    held[0] = mi_malloc(1001);
    return NULL;
}

OPAQUE static void destroy_the_default(void)
{
    void *heap = mi_heap_new();
    void *before = mi_theap_set_default(mi_heap_theap(heap));
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, in_another_thread, heap) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    USE(mi_malloc(2002));
    USE(mi_theap_zalloc(mi_theap_get_default(), 2003));
    held[1] = mi_theap_malloc(before, 1002);
    mi_theap_set_default(before);
    held[2] = mi_malloc(1003);
    mi_heap_destroy(heap);
}

int main(void)
{
    destroy_the_default();

    void *heap = mi_heap_new();
    held[3] = mi_theap_malloc(mi_heap_theap(heap), 1004);
    mi_heap_delete(heap);
    USE(mi_heap_new()); /* Its record is the allocator's own, and no leak. */
    return 0;
}

/* clang-format off */
/* Boehm GC: one list retained by a global, lots of garbage, one explicit free. Run: ./boehm [threads]
 * TRUE after the last GC_gcollect (bytes requested; T = 1, or 4 with "threads"), under gc_worker:
 *   grow_retained_list  T x 1000 x 64 live, held by g_lists[t] -> next -> ...
 *   grow_retained_list  T x 1000 x 500 live (atomic), held by the nodes' payload field
 *   make_garbage        T x 20000 x 1000 allocated, all collectable (a stale word may pin a few)
 *   grow_by_realloc     T x 50000 live, held by g_bufs[t]
 *   explicit_free       0 live */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdio.h>
#include "testing.h"
struct node { struct node *next; char *payload; char pad[48]; };
struct node *g_lists[4]; void *g_bufs[4];

OPAQUE void grow_retained_list(long t) {
  for (int i = 0; i < 1000; i++) {
    struct node *n = GC_MALLOC(sizeof *n); /* @node */
    n->payload = GC_MALLOC_ATOMIC(500); /* @payload */
    n->next = g_lists[t]; g_lists[t] = n;
  }
}
OPAQUE void make_garbage(void) {
  for (int i = 0; i < 20000; i++) *(volatile char *)GC_MALLOC(1000) = 1; /* @garbage */
}
OPAQUE void grow_by_realloc(long t) { g_bufs[t] = GC_REALLOC(GC_MALLOC(10), 50000); } /* @grown */
OPAQUE void explicit_free(void) { GC_FREE(GC_MALLOC_UNCOLLECTABLE(300)); asm volatile(""); }
OPAQUE void *gc_worker(void *a) { grow_retained_list((long)a); make_garbage(); grow_by_realloc((long)a); explicit_free(); return 0; }
int main(int argc, char **argv __attribute__((unused))) {
  pthread_t th[4];
  GC_INIT();
  if (argc > 1) {
    for (long t = 0; t < 4; t++) pthread_create(&th[t], 0, gc_worker, (void *)t);
    for (int t = 0; t < 4; t++) pthread_join(th[t], 0);
  } else gc_worker(0);
  GC_gcollect();
  printf("collections=%lu heap=%zu in_use=%zu\n", (unsigned long)GC_get_gc_no(), GC_get_heap_size(), GC_get_memory_use());
  return 0;
}

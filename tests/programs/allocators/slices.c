/* Keeps 100 slices from each of two lines, and frees others singly and as a list. */
#include "testing.h"

/* GLib's own headers need include paths that differ by target. */
void *g_slice_alloc(size_t size);
void *g_slice_alloc0(size_t size);
void g_slice_free1(size_t size, void *slice);
void g_slice_free_chain_with_offset(size_t size, void *first, size_t link);

typedef struct Node {
    long value;
    struct Node *next;
} Node;

void *kept[200];

int main(void)
{
    Node *list = NULL;

    for (int i = 0; i < 100; i++) {
        Node *node = g_slice_alloc(sizeof *node);

        node->next = list;
        list = node;
        kept[i] = g_slice_alloc0(50);        /* @small */
        kept[100 + i] = g_slice_alloc(3000); /* @large */
        g_slice_free1(70, g_slice_alloc(70));
    }
    g_slice_free_chain_with_offset(sizeof *list, list, sizeof list->value);
    AFTERWARDS();
    return 0;
}

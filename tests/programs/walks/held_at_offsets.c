/* Holds 100 texts behind headers of two sizes, and a list of 50 items by a node in their middle.
 * One block of 64 bytes is lost, but for a stale pointer into it. */
#include <stdlib.h>
#include <string.h>

#include "testing.h"

typedef struct Node {
    struct Node *next;
} Node;

typedef struct {
    char name[40];
    Node node;
    char rest[24 - sizeof(Node)];
} Item;

char *texts[100];
Node *items;
char *volatile stale;

__attribute__((noinline)) static void fill(void)
{
    for (volatile int i = 0; i < 100; i++)
        texts[i] = (char *)memset(malloc(30), 'x', 30) + 3 + i % 2 * 2;
    for (volatile int i = 0; i < 50; i++) {
        Item *item = calloc(1, sizeof *item);

        item->node.next = items;
        items = &item->node;
    }
    stale = calloc(1, 64);
    stale += 40;
}

int main(void)
{
    fill();
    wipe_stack();
    return 0;
}

/* Each line has its own bytes by each measure; an argument adds so many blocks to the cache. MOVED
 * moves every line and address. */
#include "testing.h"

#ifdef MOVED
#line 300
int pads_the_code(int n)
{
    return printf("%d\n", n);
}
#endif

typedef struct Entry {
    struct Entry *next;
} Entry;

Entry *cache;
char *inside;

OPAQUE static void *xmalloc(size_t size)
{
    void *block = malloc(size); /* @wrapper */

    AFTERWARDS();
    return block;
}

OPAQUE static void remember(long count)
{
    for (; count > 0; count--) {
        Entry *entry = malloc(500); /* @cache */

        entry->next = cache;
        cache = entry;
    }
}

OPAQUE static void scratch(void)
{
    for (int i = 0; i < 30; i++) {
        void *brief = xmalloc(2000); /* @scratch */

        USE(brief);
        free(brief);
    }
}

OPAQUE static void spike(void)
{
    void *first = malloc(70000); /* @first */
    void *second = malloc(9000); /* @second */

    USE(first);
    USE(second);
    free(first);
    free(second);
}

OPAQUE static void lose(void)
{
    void **head = xmalloc(300); /* @head */

    *head = xmalloc(400); /* @tail */
    USE(head);
    inside = &((char *)malloc(600))[40]; /* @inside */
}

int main(int count, char **arguments)
{
    lose();
    remember(10);
    scratch();
    spike();
    remember(count > 1 ? strtol(arguments[1], NULL, 10) : 0);
    wipe_stack();
    return 0;
}

/* Writes two numbered profile files, after as many marks as its argument says. Between them it
 * replaces some blocks with others at the same addresses, and loses some. With a second argument it
 * also has a pool. */
#include "testing.h"

#include <leakwalk.h>
#include <sys/mman.h>

enum { KEPT = 100, REPLACED = 30, LOST = 5 };

void *kept[KEPT];
void *leaf, *somewhere_inside;
void **hidden;

OPAQUE static void *make_item(void)
{
    return calloc(1, 200); /* @item */
}

/* Two rows of blocks that are closer than malloc's and 2 GB apart, and a block of over 4 GB. */
OPAQUE static void use_pool(void)
{
    const size_t gigabyte = 1 << 30;
    char *pool = mmap(NULL, 8 * gigabyte, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(pool != MAP_FAILED);
    for (size_t i = 0; i < 200; i++)
        VALGRIND_MALLOCLIKE_BLOCK(pool + i % 2 * 2 * gigabyte + i / 2 * 8, 1, 0, 0);
    VALGRIND_MALLOCLIKE_BLOCK(pool + 3 * gigabyte, 5 * gigabyte, 0, 0);
}

OPAQUE static void hide(void)
{
    hidden = calloc(1, 500);
    AFTERWARDS();
}

/* Each lost block points at one that is held, which must not make that look shared. */
OPAQUE static void lose(void)
{
    for (int i = 0; i < LOST; i++) {
        void **head = calloc(1, 300); /* @head */

        head[0] = leaf;
        head[1] = (char *)somewhere_inside - 40;
        head[2] = calloc(1, 310); /* @tail */
        USE(head);
    }
}

int main(int count, char **arguments)
{
    for (int i = 0; i < KEPT; i++) {
        kept[i] = make_item(); /* @first */
        if (i < strtol(arguments[1], NULL, 10))
            LEAKWALK_MARK(NULL);
    }
    leaf = calloc(1, 400);
    char *start = calloc(1, 410);
    somewhere_inside = start + 40;
    hide();
    hidden[1] = calloc(1, 510);
    if (count > 2)
        use_pool();
    void *volatile on_stack[] = {leaf, calloc(1, 600)};
    REQUIRE(LEAKWALK_SNAPSHOT(NULL));

    for (int i = 0; i < REPLACED; i++) {
        void *old = kept[i];

        free(old);
        kept[i] = make_item(); /* @second */
        REQUIRE(kept[i] == old);
    }
    lose();
    wipe_stack();
    REQUIRE(LEAKWALK_SNAPSHOT(NULL));
    return on_stack[0] != leaf;
}

/* Loses a list of three blocks from malloc, and a block each from realloc and posix_memalign. */
#include "testing.h"

OPAQUE static void lose_list(void)
{
    void **list = NULL;

    for (int i = 0; i < 3; i++) {
        void **node = malloc(100); /* @list */

        *node = list;
        list = node;
        USE(list);
    }
}

OPAQUE static void lose_others(void)
{
    void *volatile nothing = NULL;
    void *block;

    USE(realloc(nothing, 200));
    REQUIRE(posix_memalign(&block, 64, 400) == 0);
}

int main(void)
{
    lose_list();
    lose_others();
    return 0;
}

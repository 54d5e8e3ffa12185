/* Builds binary trees for the Boehm collector to reclaim. */
#include "testing.h"

#include <gc.h>

OPAQUE static void **tree(int depth)
{
    void **node = GC_MALLOC(2 * sizeof *node);

    for (int side = 0; depth > 0 && side < 2; side++)
        node[side] = tree(depth - 1);
    return node;
}

int main(void)
{
    GC_INIT();
    for (int round = 0; round < 900; round++)
        USE(tree(13));
    return 0;
}

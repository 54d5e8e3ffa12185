/* Each round loses a block by a store. Its pointer stays in the result's register, which the last
 * round leaves to a caller that does not read it. */
#include "testing.h"

OPAQUE static void forget(void)
{
    static void *volatile draft;

    for (int i = 0; i < 50; i++) {
        draft = malloc(5000);
        USE(draft);
        draft = NULL; /* @overwritten */
    }
}

int main(void)
{
    forget();
    return 0;
}

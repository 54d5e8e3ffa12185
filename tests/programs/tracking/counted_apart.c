/* Counts that are not in their blocks. Of 300 objects, a line keeps a reference to every third. */
#include "testing.h"

enum { OBJECTS = 300 };

static char counts[OBJECTS];

OPAQUE void hold(int *object)
{
    counts[*object]++;
}

OPAQUE void drop(int why, int *object)
{
    (void)why;
    if (--counts[*object] == 0)
        free(object);
}

OPAQUE static void inspect(int *object)
{
    hold(object); /* @inspect */
    if (*object % 3)
        drop(0, object);
    AFTERWARDS();
}

int main(void)
{
    for (int n = 0; n < OBJECTS; n++) {
        int *object = malloc(sizeof *object);

        counts[ *object = n] = 1;
        inspect(object);
        drop(1, object);
    }
    wipe_stack();
}

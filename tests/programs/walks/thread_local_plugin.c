/* A shared library whose thread-local storage is too large for the loader's reserve. */
#include <stdlib.h>

__thread void *kept[1000];

void keep(size_t size)
{
    kept[500] = malloc(size);
}

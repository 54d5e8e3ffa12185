/* It loses one block, by a return that forgets to free it. */
#include <stdlib.h>
#include <string.h>

static int parse(const char *text)
{
    char *buffer = malloc(64); /* @allocate */

    buffer[0] = *text;
    if (strlen(text) < 1000)
        return 1; /* @leave */
    free(buffer);
    return 0;
}

int main(int count, char **arguments)
{
    return parse(arguments[count - 1]) - 1; /* @call */
}

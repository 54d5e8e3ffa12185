/* Takes all the address space that it can get, as a list with as many small blocks as its argument
 * says and then large ones. Tells how many blocks that was, and ends with 7. */
#include "testing.h"

#include <unistd.h>

void **head;

int main(int count, char **arguments)
{
    long small = strtol(arguments[count - 1], NULL, 10);
    long blocks = 0;
    char text[32];

    for (void **block; (block = malloc(blocks < small ? 16 : 1 << 20)); blocks++) {
        *block = head;
        head = block;
    }
    REQUIRE(write(STDOUT_FILENO, text, snprintf(text, sizeof text, "%ld\n", blocks)) > 0);
    return 7;
}

/* Reads many messages, keeps only their subjects, and frees the rest. */
#include <stdlib.h>
#include <string.h>

enum { MESSAGES = 2000, BYTES = 10000 };

static char *bodies[MESSAGES], *subjects[MESSAGES];

int main(void)
{
    for (int number = 0; number < MESSAGES; number++) {
        bodies[number] = memset(malloc(BYTES), 'm', BYTES);
        subjects[number] = strndup(bodies[number], 40);
    }
    for (int number = 0; number < MESSAGES; number++)
        free(bodies[number]);
}

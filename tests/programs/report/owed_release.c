/* For the page: a function is handed a reference, and one of its ways out does not release it. */
#include "testing.h"

typedef struct {
    int references, weight;
    char text[56];
} Letter;

OPAQUE static Letter *letter_new(int weight)
{
    Letter *letter = calloc(1, sizeof *letter); /* @allocated */

    letter->references = 1;
    letter->weight = weight;
    return letter;
}

OPAQUE static Letter *letter_ref(Letter *letter)
{
    letter->references++;
    return letter;
}

OPAQUE static void letter_unref(Letter *letter)
{
    if (--letter->references == 0)
        free(letter);
}

OPAQUE static int stamp(Letter *letter)
{
    int weight = letter->weight;

    if (weight % 4 == 0)
        return -1;        /* @left */
    letter_unref(letter); /* @released */
    return weight;
}

OPAQUE static int send(Letter *letter)
{
    return stamp(letter) + 1; /* @given */
}

int main(void)
{
    for (int weight = 0; weight < 400; weight++) {
        Letter *letter = letter_new(weight);

        send(letter_ref(letter)); /* @taken */
        letter_unref(letter);
    }
    wipe_stack();
    return 0;
}

/* Each function loses blocks of its own size, on the line that is tagged with its name. With an
 * argument it makes each mistake once, and otherwise five times. */
#include "testing.h"

#include <stdlib.h>

#if defined(__clang__)
#else
#endif
#define INLINED static inline __attribute__((always_inline))

volatile int work;

OPAQUE void *make(size_t size)
{
    void *block = calloc(1, size);

    work++;
    return block;
}

OPAQUE int is(int number, int wanted)
{
    work++;
    return number == wanted;
}

OPAQUE void look_at(const char *text)
{
    work += *text;
}

OPAQUE int one_of_four(int number)
{
    char *text = make(101);

    if (is(number, 0)) {
        free(text); /* @first_free */
        return -1;
    }
    look_at(text);
    if (is(number, 1))
        return -2; /* @one_of_four */
    if (is(number, 2)) {
        look_at(text);
        free(text);
        return -3;
    }
    work++;
    free(text); /* @last_free */
    return work;
}

OPAQUE void skip_round(int number)
{
    for (volatile int round = 0; round < 4; round++) {
        char *text = make(102);

        look_at(text);
        if (is(number + 4 * round, 1)) {
            work = 7; /* @skip_round */
            continue;
        }
        look_at(text);
        free(text);
    }
}

INLINED int inlined(int number)
{
    char *text = make(103);

    look_at(text);
    if (is(number, 1)) {
        work = 9; /* @inlined */
        return 0;
    }
    free(text);
    return 1;
}

struct parcel {
    char *label, *note, *stamp;
};

OPAQUE void empty_parcel(struct parcel *parcel)
{
    free(parcel->label);
    free(parcel->note); /* @empty_parcel */
    work++;
}

OPAQUE void discard_parcel(struct parcel *parcel)
{
    empty_parcel(parcel);
    free(parcel);
    work++;
}

OPAQUE int consume(char *text, int number)
{
    if (is(number, 1))
        return -5; /* @consume */
    look_at(text);
    free(text);
    return work;
}

OPAQUE int fill(char **result, int number)
{
    *result = make(106);
    if (is(number, 1))
        return -6; /* @fill */
    look_at(*result);
    return 0;
}

OPAQUE void have_filled(int number)
{
    char *text;

    if (fill(&text, number))
        return;
    look_at(text);
    free(text);
}

struct desk {
    char *scratch, *owner;
};

OPAQUE void compose(struct desk *desk)
{
    desk->scratch = make(107);
    work++;
    desk->owner = desk->scratch;
}

OPAQUE void hand_in(struct desk *desk, char **to)
{
    if (to)
        *to = desk->owner;
    desk->owner = NULL; /* @hand_in */
}

OPAQUE void one_round(int number, struct desk *desk)
{
    struct parcel *parcel = make(sizeof *parcel);
    char *letter = NULL;

    one_of_four(number);
    skip_round(number);
    work += inlined(number);
    *parcel = (struct parcel){make(8), make(9), number == 1 ? make(104) : NULL};
    discard_parcel(parcel);
    work += consume(make(105), number);
    have_filled(number);
    compose(desk);
    hand_in(desk, number == 1 ? NULL : &letter);
    free(letter);
}

int main(int count, char **words)
{
    struct desk *desk = make(sizeof *desk);

    (void)words;
    for (int round = 0; round < (count > 1 ? 1 : 20); round++)
        one_round(count > 1 ? 1 : (round + 2) % 4, desk);
    one_round(count > 1 ? 2 : 3, desk);
    free(desk);
    return 0;
}

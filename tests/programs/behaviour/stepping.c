/* A call and a return that have long been translated when a debugger comes to step over them. */
#include "testing.h"

volatile int rounds;

OPAQUE void count_round(void)
{
    rounds++;
}

OPAQUE void warmed_up(void)
{
    AFTERWARDS();
}

int main(void)
{
    while (rounds < 50) {
        if (rounds == 20)
            warmed_up();
        count_round(); /* @call */
        AFTERWARDS();
    }
    return 0;
}

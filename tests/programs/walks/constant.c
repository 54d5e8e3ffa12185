/* Loses a block and prints its address. Built with that as VARIANT, it has it as a constant too. */
#include "testing.h"

volatile unsigned long constant = VARIANT;

OPAQUE static void lose(void)
{
    printf("%lu\n", (unsigned long)malloc(1234));
}

int main(void)
{
    lose();
    return fflush(stdout);
}

/* A function and a source file whose names could break a reader. It keeps 9001 bytes. */
#include "testing.h"

OPAQUE void odd(void) __asm__("\"odd name (x:1) #2 <b>&\xff\"");

/* The number is that of the next line, so that its tag stays true. */
#line 8 "dir (1)/new\nline #3 &<\xfe>.c"
void odd(void)
{
    ALLOCATE(9001); /* @odd */
}

int main(void)
{
    odd();
    return 0;
}

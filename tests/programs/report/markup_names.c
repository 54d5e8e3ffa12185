/* A function, a file and a global whose names would run in a careless page. It keeps 9001 bytes. */
#include "testing.h"

OPAQUE void odd(void) __asm__("\"<script>document.title='run'</script><!--<img src=x>\xff\"");
void *holder __asm__("\"<b>holder</b>\"");

/* The number is that of the next line, so that its tag stays true. */
#line 9 "<img src=y onerror=document.title='run'>.c"
void odd(void)
{
    holder = malloc(9001); /* @odd */
}

int main(void)
{
    odd();
    return 0;
}

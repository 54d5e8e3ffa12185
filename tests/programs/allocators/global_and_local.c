/* Holds one block in each kind of variable. */
#include <stdlib.h>

void *in_data = &in_data;
void *in_bss;
__thread void *in_tls;

int main(void)
{
    in_data = malloc(1001);
    in_bss = malloc(1002);
    in_tls = malloc(1003);
    return 0;
}

/* Grows a table of 20,000 blocks of 100 bytes by realloc, and frees it all before it ends. */
#include "testing.h"

static void **table;

int main(void)
{
    for (size_t count = 0; count < 20000; count++) {
        table = realloc(table, (count + 1) * sizeof *table); /* @table */
        table[count] = malloc(100);                          /* @entry */
    }
    for (size_t count = 0; count < 20000; count++)
        free(table[count]);
    free(table);
    return 0;
}

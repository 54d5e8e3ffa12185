/* Loses one node of a list, among others that it keeps. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

GList *kept;

int main(void)
{
    for (int i = 0; i < 100; i++)
        kept = g_list_prepend(kept, NULL);
    kept = g_list_prepend(kept, NULL); /* @node */
    kept = g_list_remove_link(kept, kept);
    for (int i = 0; i < 100; i++)
        kept = g_list_prepend(kept, NULL);
    printf("G_SLICE is %s\n", getenv("G_SLICE") ?: g_getenv("G_SLICE") ?: "not set");
    return 0;
}

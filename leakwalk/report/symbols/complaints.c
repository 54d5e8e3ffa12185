#include "report/symbols/complaints.h"

#include <stdio.h>

void complain(const char *text)
{
    static GHashTable *said;

    said = said ?: g_hash_table_new(NULL, NULL);
    text = text_escaped(text, "");
    if (g_hash_table_add(said, (void *)text))
        fprintf(stderr, "leakwalk-report: %s\n", text);
}

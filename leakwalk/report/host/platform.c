#include "base/valgrind_api.h"

Int host_clo_backtrace_size;

void host_vcbprintf(void (*put)(HChar, void *), void *data, const HChar *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    for (const char *at = text; *at; at++)
        put(*at, data);
}

Word host_addToXA(XArray *array, const void *element)
{
    return (Word)g_array_append_vals(array, element, 1)->len - 1;
}

void *host_indexXA(const XArray *array, Word index)
{
    g_assert(index >= 0 && index < host_sizeXA(array));
    return array->data + index * g_array_get_element_size((XArray *)array);
}

void host_xaprintf(XArray *characters, const HChar *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_array_append_vals(characters, text, strlen(text));
}

/* Nodes with one key are chained. They are visited in the order they came, so that a report is the
 * same every time. */
struct VgHashTable {
    GHashTable *chains;
    GPtrArray *nodes;
    guint visited;
};

VgHashTable *host_HT_construct(const HChar *name)
{
    (void)name;
    return g_memdup2(&(VgHashTable){g_hash_table_new(NULL, NULL), g_ptr_array_new(), 0},
                     sizeof(VgHashTable));
}

void host_HT_destruct(VgHashTable *table, void (*release)(void *))
{
    g_ptr_array_set_free_func(table->nodes, release);
    g_ptr_array_unref(table->nodes);
    g_hash_table_unref(table->chains);
    g_free(table);
}

void host_HT_add_node(VgHashTable *table, void *node)
{
    VgHashNode *added = node;

    added->next = host_HT_lookup(table, added->key);
    g_hash_table_insert(table->chains, (void *)added->key, added);
    g_ptr_array_add(table->nodes, added);
}

UInt host_HT_count_nodes(const VgHashTable *table)
{
    return table->nodes->len;
}

void *host_HT_lookup(const VgHashTable *table, UWord key)
{
    return g_hash_table_lookup(table->chains, (void *)key);
}

void *host_HT_gen_lookup(const VgHashTable *table, const void *wanted,
                         Word (*differ)(const void *, const void *))
{
    VgHashNode *node = host_HT_lookup(table, ((const VgHashNode *)wanted)->key);

    while (node && differ(wanted, node))
        node = node->next;
    return node;
}

void host_HT_ResetIter(VgHashTable *table)
{
    table->visited = 0;
}

void *host_HT_Next(VgHashTable *table)
{
    return table->visited < table->nodes->len ? table->nodes->pdata[table->visited++] : NULL;
}

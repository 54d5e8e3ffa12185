#include "base/containers.h"

/* A walk reads its large arrays in no order, and with small pages most of its time goes on finding
 * them. */
void *new_zeroed(const HChar *name, SizeT count, SizeT size)
{
    enum { LARGE_BYTES = 4 << 20 };
    SizeT bytes = MAX(count, 1) * size;
    void *array = VG_(malloc)(name, bytes);

    if (bytes >= LARGE_BYTES)
        ask_for_huge_pages(array, bytes);
    return VG_(memset)(array, 0, bytes);
}

void *hash_node(VgHashTable **table, UWord key, SizeT size, const HChar *name)
{
    if (!*table)
        *table = VG_(HT_construct)(name);
    VgHashNode *node = VG_(HT_lookup)(*table, key);
    if (!node) {
        node = VG_(calloc)(name, 1, size);
        node->key = key;
        VG_(HT_add_node)(*table, node);
    }
    return node;
}

void *hash_node_like(VgHashTable **table, const void *wanted,
                     Word (*differ)(const void *, const void *), SizeT size, const HChar *name)
{
    if (!*table)
        *table = VG_(HT_construct)(name);
    void *node = VG_(HT_gen_lookup)(*table, wanted, differ);
    if (!node) {
        node = VG_(memcpy)(VG_(malloc)(name, size), wanted, size);
        VG_(HT_add_node)(*table, node);
    }
    return node;
}

UInt table_append(Table *table, SizeT record_size)
{
    if (table->count % TABLE_CHUNK_RECORDS == 0) {
        UInt chunk = table->count / TABLE_CHUNK_RECORDS;

        if ((chunk & (chunk - 1)) == 0)
            table->chunks = VG_(realloc)("table", table->chunks, (2 * chunk + 1) * sizeof(UChar *));
        table->chunks[chunk] = VG_(calloc)("table chunk", TABLE_CHUNK_RECORDS, record_size);
    }
    return table->count++;
}

void table_destroy(Table *table)
{
    for (UInt first = 0; first < table->count; first += TABLE_CHUNK_RECORDS)
        VG_(free)(table->chunks[first / TABLE_CHUNK_RECORDS]);
    VG_(free)(table->chunks);
    *table = (Table){0};
}

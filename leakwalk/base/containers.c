#include "base/containers.h"

void *set_new_node(OSet *set, SizeT size)
{
    return VG_(memset)(VG_(OSetGen_AllocNode)(set, size), 0, size);
}

void set_delete(OSet *set, UWord key)
{
    VG_(OSetGen_FreeNode)(set, VG_(OSetGen_Remove)(set, &key));
}

void *set_first_from(OSet *set, UWord key)
{
    VG_(OSetGen_ResetIterAt)(set, &key);
    return VG_(OSetGen_Next)(set);
}

UInt table_append(Table *table, SizeT record_size)
{
    if (table->count % TABLE_CHUNK_RECORDS == 0) {
        UInt chunk = table->count / TABLE_CHUNK_RECORDS;

        table->chunks = VG_(realloc)("table", table->chunks, (chunk + 1) * sizeof(UChar *));
        table->chunks[chunk] = VG_(calloc)("table chunk", TABLE_CHUNK_RECORDS, record_size);
    }
    return table->count++;
}

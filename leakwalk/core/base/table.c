#include "core/base/table.h"

void table_add_chunk(Table *table, size_t record_size)
{
    unsigned chunk = table->count / TABLE_CHUNK_RECORDS;
    bool is_full = chunk == ~0U / TABLE_CHUNK_RECORDS;

    if (is_full && table->arena)
        platform_abandon_walk("the heap has more than 4,294,966,272 pointers");
    CHECK(!is_full);
    if ((chunk & (chunk - 1)) == 0)
        table->chunks = arena_resize(table->arena, table->chunks, 2 * chunk + 1, sizeof(char *));
    table->chunks[chunk] = arena_allocate(table->arena, TABLE_CHUNK_RECORDS, record_size);
}

void table_destroy(Table *table)
{
    for (unsigned chunk = (table->count + TABLE_CHUNK_RECORDS - 1) / TABLE_CHUNK_RECORDS; chunk--;)
        arena_free(table->arena, table->chunks[chunk]);
    arena_free(table->arena, table->chunks);
    *table = (Table){.arena = table->arena};
}

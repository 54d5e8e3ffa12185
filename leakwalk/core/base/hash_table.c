/* Open addressing, with linear probing. */
#include "core/base/hash_table.h"

static unsigned home_of(const HashTable *table, uintptr_t key)
{
    return (unsigned)(key * 0x9e3779b97f4a7c15ULL >> (64 - table->bits));
}

static unsigned next_slot(const HashTable *table, unsigned slot)
{
    return (slot + 1) & ((1U << table->bits) - 1);
}

/* The slot of the node that is like `wanted`, or the empty one where it belongs. */
static unsigned *slot_for(const HashTable *table, const HashNode *wanted, NodesDiffer differ)
{
    unsigned slot = home_of(table, wanted->key);

    for (; table->slots[slot]; slot = next_slot(table, slot)) {
        const HashNode *node = table->nodes[table->slots[slot] - 1];

        if (node->key == wanted->key && !(differ && differ(wanted, node)))
            break;
    }
    return &table->slots[slot];
}

static bool is_another(const void *wanted, const void *stored)
{
    return wanted != stored;
}

void *hash_find_like(const HashTable *table, const void *wanted, NodesDiffer differ)
{
    unsigned found = table->count ? *slot_for(table, wanted, differ) : 0;

    return found ? table->nodes[found - 1] : NULL;
}

static void grow(HashTable *table)
{
    unsigned bits = MAX(table->bits + 1, 4);

    table->nodes = arena_resize(table->arena, table->nodes, 1U << (bits - 1), sizeof(HashNode *));
    arena_free(table->arena, table->slots);
    table->slots = NEW_IN(table->arena, unsigned, 1U << bits);
    table->bits = bits;
    for (unsigned number = 0; number < table->count; number++)
        *slot_for(table, table->nodes[number], is_another) = number + 1;
}

void hash_add(HashTable *table, void *node)
{
    if (!table->bits || table->count == 1U << (table->bits - 1))
        grow(table);
    *slot_for(table, node, is_another) = table->count + 1;
    table->nodes[table->count++] = node;
}

void *hash_node(HashTable *table, uintptr_t key, size_t size)
{
    HashNode *node = hash_find(table, key);

    if (!node) {
        node = arena_allocate(table->arena, 1, size);
        node->key = key;
        hash_add(table, node);
    }
    return node;
}

void *hash_node_like(HashTable *table, const void *wanted, NodesDiffer differ, size_t size)
{
    void *node = hash_find_like(table, wanted, differ);

    if (!node)
        hash_add(table, node = memcpy(arena_allocate(table->arena, 1, size), wanted, size));
    return node;
}

unsigned hash_number(HashTable *table, uintptr_t key, bool *is_new)
{
    unsigned before = table->count;
    const HashNode *node = HASH_NODE(HashNode, *table, key);

    if (is_new)
        *is_new = table->count > before;
    return *slot_for(table, node, NULL) - 1;
}

/* A search stops at an empty slot, so the nodes that follow one are placed again. */
void hash_remove(HashTable *table, const void *node)
{
    unsigned *emptied = slot_for(table, node, is_another);
    unsigned number = *emptied - 1;
    HashNode *last = table->nodes[table->count - 1];

    *slot_for(table, last, is_another) = number + 1;
    table->nodes[number] = last;
    table->count--;
    *emptied = 0;
    for (unsigned slot = next_slot(table, emptied - table->slots); table->slots[slot];
         slot = next_slot(table, slot)) {
        unsigned moved = table->slots[slot];

        table->slots[slot] = 0;
        *slot_for(table, table->nodes[moved - 1], is_another) = moved;
    }
}

void hash_destroy(HashTable *table)
{
    for (unsigned number = 0; number < table->count; number++)
        arena_free(table->arena, table->nodes[number]);
    arena_free(table->arena, table->nodes);
    arena_free(table->arena, table->slots);
    *table = (HashTable){.arena = table->arena};
}

bool hash_is_valid(const HashTable *table)
{
    unsigned used = 0;

    for (unsigned number = 0; number < table->count; number++) {
        if (*slot_for(table, table->nodes[number], is_another) != number + 1)
            return false;
    }
    for (unsigned slot = 0; table->bits && slot < 1U << table->bits; slot++)
        used += table->slots[slot] != 0;
    return used == table->count;
}

#include "record/track/pointers/store_shadow.h"

#include "core/base/platform.h"

/* A wide store reads the entries of all its words at once, which may be past a leaf's end. */
enum { LEAF_BYTES = (1 << STORE_LEAF_BITS) / sizeof(Addr) * sizeof(TraceId) + 4096 };

StoreShadow store_shadow;

bool store_shadow_init(void)
{
    store_shadow = (StoreShadow){platform_map(STORE_LEAVES * sizeof(Addr)),
                                 (Addr)platform_map(LEAF_BYTES), .tag_column = column_create()};
    return store_shadow.distances && store_shadow.zero_leaf;
}

bool store_shadow_add_leaf(Addr word)
{
    Addr leaf = (Addr)platform_map(LEAF_BYTES);

    if (leaf)
        *store_leaf_of(word) = leaf - store_shadow.zero_leaf;
    return leaf;
}

Addr store_shadow_next(Addr start, Addr end)
{
    for (Addr word = ROUND_DOWN(start, sizeof(Addr)); word < end;) {
        Addr leaf_end = MIN(word | ((1 << STORE_LEAF_BITS) - 1), end - 1) + 1;

        if (!*store_leaf_of(word))
            word = leaf_end;
        for (const TraceId *entry = store_entry(word); word < leaf_end; word += sizeof(Addr)) {
            if (*entry++)
                return word;
        }
    }
    return 0;
}

void store_shadow_clear(Addr start, size_t length)
{
    for (Addr word = start; (word = store_shadow_next(word, start + length));)
        *store_entry(word) = 0;
}

void store_shadow_move(Addr from, Addr to, size_t length)
{
    for (Addr word = from; (word = store_shadow_next(word, from + length));) {
        store_shadow_set(word - from + to, *store_entry(word));
        *store_entry(word) = 0;
    }
}

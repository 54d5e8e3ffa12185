#include "core/base/range_map.h"

#include "core/base/platform.h"

void range_add(AddressMap *map, Addr first, Addr last, const void *record)
{
    MappedRange *range = memcpy(platform_resize(NULL, map->record_size), record, map->record_size);

    *range = (MappedRange){.node.key = last, .first = first};
    tree_add(&map->tree, &range->node);
}

void range_remove(AddressMap *map, Addr first, Addr last, CutVisitor on_cut, void *data)
{
    for (MappedRange *old; (old = range_from(map, first)) && old->first <= last;) {
        tree_remove(&map->tree, &old->node);
        if (on_cut)
            on_cut(old, MAX(old->first, first), MIN(range_last(old), last), data);
        if (old->first < first)
            range_add(map, old->first, first - 1, old);
        if (range_last(old) > last)
            range_add(map, last + 1, range_last(old), old);
        platform_release(old);
    }
}

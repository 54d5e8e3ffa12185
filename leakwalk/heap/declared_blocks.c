#include "heap/declared_blocks.h"

#include "base/containers.h"

/* The set runs downwards, because it can search only for the first key at or after one. */
typedef struct {
    UWord inverted_start;
    Block block;
} Declared;

static OSet *blocks;

void declared_add(const Block *block)
{
    if (!blocks)
        blocks = NEW_SET(Declared, inverted_start);
    Declared *declared = set_new_node(blocks, sizeof *declared);
    *declared = (Declared){~block->start, *block};
    VG_(OSetGen_Insert)(blocks, declared);
}

Bool declared_find(Addr address, Block *block)
{
    const Declared *declared = blocks ? set_first_from(blocks, ~address) : NULL;

    if (!declared || !block_holds(&declared->block, address))
        return False;
    *block = declared->block;
    return True;
}

Bool declared_remove(Addr start, Block *removed)
{
    if (!declared_find(start, removed) || removed->start != start)
        return False;
    set_delete(blocks, ~start);
    return True;
}

void declared_each_block(void (*visit)(const Block *block, void *data), void *data)
{
    for (const Declared *declared = blocks ? set_first_from(blocks, 0) : NULL; declared;
         declared = VG_(OSetGen_Next)(blocks))
        visit(&declared->block, data);
}

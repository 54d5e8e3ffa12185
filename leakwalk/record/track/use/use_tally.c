#include "record/track/use/use_tally.h"

typedef struct {
    HashNode node;
    UseGroup group;
    ULong unused_time; /* 0 if it can no longer be most of the run. */
} Cell;

static bool cells_differ(const void *first, const void *second)
{
    const Cell *one = first;
    const Cell *other = second;

    return one->group.share.context != other->group.share.context ||
           one->unused_time != other->unused_time;
}

/* Rounded down by at most a sixteenth, so that there are few. */
static ULong rough_time(ULong time)
{
    enum { KEPT_BITS = 5 };
    unsigned dropped = MAX(size_class_of(time), KEPT_BITS) - KEPT_BITS;

    return time >> dropped << dropped;
}

void use_tally_add(UseTally *tally, const TalliedBlock *block, ULong run_length)
{
    Cell wanted = {.group = {{.context = block->context},
                             {block->size, block->size},
                             lifetime_class_of(block->lifetime),
                             block->kind,
                             block->is_live ? FATE_LIVE : FATE_FREED}};

    if (is_most_of_run(block->unused_time, run_length))
        wanted.unused_time = block->is_live ? run_length : rough_time(block->unused_time);
    /* Cells of one context have the same key only if they agree in all that makes it up. */
    uintptr_t key = (uintptr_t)block->context * SIZE_CLASSES + size_class_of(block->size);
    key = key * LIFETIME_CLASSES + wanted.group.lifetime_class;
    wanted.node.key = (key * USE_KINDS + block->kind) * 2 + block->is_live;

    UseGroup *group = &HASH_NODE_LIKE(Cell, *tally, wanted, cells_differ)->group;
    group->share.bytes += (Long)block->size;
    group->share.blocks++;
    group->sizes = (SizeRange){MIN(group->sizes.smallest, block->size),
                               MAX(group->sizes.largest, block->size)};
}

void use_tally_give(const UseTally *tally, ULong run_length, Array *groups)
{
    for (unsigned i = 0; i < tally->count; i++) {
        const Cell *cell = HASH_AT(Cell, *tally, i);
        UseGroup group = cell->group;

        if (is_most_of_run(cell->unused_time, run_length)) {
            group.kind = MIN(group.kind, USE_IDLE);
            group.fate = MIN(group.fate, FATE_FREED_LATE);
        }
        array_add(groups, &group);
    }
}

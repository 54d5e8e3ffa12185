#include "core/model/use.h"

const char *const use_kind_names[] = {"never-touched", "never-read", "idle", "busy", NULL};
const char *const fate_names[] = {"live", "freed-late", "freed", NULL};

ULong lifetime_class_start(unsigned class)
{
    ULong start = class ? 1 : 0;

    while (class -- > 1)
        start *= 10;
    return start;
}

void use_profile_destroy(UseProfile *use)
{
    array_delete(use->groups);
    *use = (UseProfile){0};
}

static void add_share(Share *sum, Share share)
{
    sum->bytes += share.bytes;
    sum->blocks += share.blocks;
}

void use_sum_add(UseSum *sum, const UseGroup *group)
{
    unsigned class = size_class_of(group->sizes.smallest);
    SizeRange *range = &sum->sizes[class].range;

    add_share(&sum->all, group->share);
    if (use_group_is_held_unused(group))
        add_share(&sum->held_unused[group->kind], group->share);
    if (use_group_is_held_unused(group) && group->fate == FATE_FREED_LATE)
        add_share(&sum->freed_late[group->kind], group->share);
    if (group->fate == FATE_FREED && group->kind < USE_IDLE)
        add_share(&sum->freed_unused[group->kind], group->share);

    if (!sum->sizes[class].blocks)
        *range = group->sizes;
    *range = (SizeRange){MIN(range->smallest, group->sizes.smallest),
                         MAX(range->largest, group->sizes.largest)};
    sum->sizes[class].blocks += group->share.blocks;
    (group->fate == FATE_LIVE ? sum->ages : sum->lifetimes)[group->lifetime_class] +=
        group->share.blocks;
}

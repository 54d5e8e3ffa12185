#include "profile/shares.h"

void usage_add(XArray *usage, ContextId context, Long bytes, Long blocks)
{
    if (bytes || blocks)
        VG_(addToXA)(usage, &(Share){context, bytes, blocks});
}

Share usage_total(const XArray *usage)
{
    Share total = {0};

    for (Word i = 0; i < array_size(usage); i++) {
        total.bytes += ARRAY_AT(Share, usage, i)->bytes;
        total.blocks += ARRAY_AT(Share, usage, i)->blocks;
    }
    return total;
}

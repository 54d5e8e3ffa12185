#include "core/model/shares.h"

void usage_add(Array *usage, ContextId context, Long bytes, Long blocks)
{
    if (bytes || blocks)
        array_add(usage, &(Share){context, bytes, blocks});
}

Share usage_total(const Array *usage)
{
    Share total = {0};

    for (size_t i = 0; i < array_size(usage); i++) {
        total.bytes += ARRAY_AT(Share, usage, i)->bytes;
        total.blocks += ARRAY_AT(Share, usage, i)->blocks;
    }
    return total;
}

BriefText brief_share(Share share, int width)
{
    BriefText bytes = brief_number(share.bytes);

    return brief_format("%*s%s B in %s block%s", MAX(width - (int)strlen(bytes.text), 0), "",
                        bytes.text, text_number(share.blocks), plural(share.blocks));
}

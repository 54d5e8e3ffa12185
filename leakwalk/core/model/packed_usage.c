/* Each share is varints: the step from the context before, the bytes, and maybe the blocks. */
#include "core/model/packed_usage.h"

#include "core/base/varint.h"

struct PackedUsage {
    const PackedUsage *base;
    size_t length;
    bool with_blocks;
    uint8_t bytes[];
};

UsagePacker usage_packer(bool with_blocks)
{
    return (UsagePacker){NEW_ARRAY(uint8_t), 0, with_blocks};
}

void usage_pack(UsagePacker *packer, Share share)
{
    uint8_t bytes[3 * VARINT_MOST_BYTES];
    uint8_t *end = varint_put(bytes, varint_fold_sign((Long)share.context - packer->latest));

    end = varint_put(end, share.bytes);
    if (packer->with_blocks)
        end = varint_put(end, share.blocks);
    array_add_many(packer->bytes, bytes, end - bytes);
    packer->latest = share.context;
}

PackedUsage *usage_packed(UsagePacker *packer, const PackedUsage *base)
{
    size_t length = array_size(packer->bytes);
    PackedUsage *packed = platform_resize(NULL, sizeof *packed + length);

    *packed = (PackedUsage){base, length, packer->with_blocks};
    if (length)
        memcpy(packed->bytes, packer->bytes->elements, length);
    array_delete(packer->bytes);
    return packed;
}

PackedUsage *usage_pack_all(const Array *usage, const PackedUsage *base)
{
    UsagePacker packer = usage_packer(true);

    for (size_t i = 0; i < array_size(usage); i++)
        usage_pack(&packer, *ARRAY_AT(Share, usage, i));
    return usage_packed(&packer, base);
}

PackedUsage *usage_copy_packed(const PackedUsage *packed)
{
    size_t size = sizeof *packed + packed->length;

    return memcpy(platform_resize(NULL, size), packed, size);
}

static Array *own_shares(const PackedUsage *packed)
{
    Array *shares = NEW_ARRAY(Share);
    const uint8_t *end = packed->bytes + packed->length;
    Share share = {0};
    ULong number;

    for (const uint8_t *next = packed->bytes; varint_take(&next, end, &number);) {
        share.context += varint_unfold_sign(number);
        varint_take(&next, end, &number);
        share.bytes = (Long)number;
        if (packed->with_blocks && varint_take(&next, end, &number))
            share.blocks = (Long)number;
        ARRAY_ADD(Share, shares, share);
    }
    return shares;
}

Array *usage_changes(const PackedUsage *packed, const PackedUsage *base)
{
    Array *latest = NEW_ARRAY(Share);
    bool *is_known = NEW_ZEROED(bool, contexts_end());

    for (; packed != base; packed = packed->base) {
        Array *shares = own_shares(packed);

        for (size_t i = array_size(shares); i-- > 0;) {
            const Share *share = ARRAY_AT(Share, shares, i);

            if (!is_known[share->context])
                array_add(latest, share);
            is_known[share->context] = true;
        }
        array_delete(shares);
    }
    platform_release(is_known);
    return latest;
}

Array *usage_unpack(const PackedUsage *packed)
{
    Array *usage = packed->base ? usage_changes(packed, NULL) : own_shares(packed);
    size_t kept = 0;

    for (size_t i = 0; i < array_size(usage); i++) {
        Share share = *ARRAY_AT(Share, usage, i);

        if (share.bytes || share.blocks)
            *ARRAY_AT(Share, usage, kept++) = share;
    }
    array_truncate(usage, kept);
    return usage;
}

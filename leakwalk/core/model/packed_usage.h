/* A usage that is kept for long, at a fraction of the size. It can hold just what has changed since
 * another, its base, which must outlast it. Free it with platform_release. */
#pragma once

#include "core/model/shares.h"

typedef struct PackedUsage PackedUsage;

typedef struct {
    Array *bytes;
    ContextId latest;
    bool with_blocks;
} UsagePacker;

UsagePacker usage_packer(bool with_blocks);

/* A share takes the place of the base's for that context. With no base, each context comes once. */
void usage_pack(UsagePacker *packer, Share share);

/* `base` can be NULL. */
PackedUsage *usage_packed(UsagePacker *packer, const PackedUsage *base);

/* The same in one step. */
PackedUsage *usage_pack_all(const Array *usage, const PackedUsage *base);

/* It has the same base. */
PackedUsage *usage_copy_packed(const PackedUsage *packed);

/* O(shares in it and in its bases), and O(contexts) more if it has one. */
Array *usage_unpack(const PackedUsage *packed);

/* The latest share of each context that has one since `base`, which is among its bases or NULL.
 * Shares of nothing are there too. */
Array *usage_changes(const PackedUsage *packed, const PackedUsage *base);

/* Usages, packed and not, and the measures that they are of. */
#include "core/model/profile.h"
#include "support/code.h"

enum { CONTEXTS = 40, STEPS = 20 };

static void expect_unpacks_to(const PackedUsage *packed, const Share *model)
{
    g_autoptr(Array) usage = usage_unpack(packed);
    size_t count = 0;

    for (unsigned i = 0; i < CONTEXTS; i++) {
        Share share = usage_share(usage, numbered_stack(i));

        EXPECT_EQUAL(share.bytes, model[i].bytes);
        EXPECT_EQUAL(share.blocks, model[i].blocks);
        count += share.bytes || share.blocks;
    }
    EXPECT_EQUAL(array_size(usage), count);
}

static void pack_a_series(bool with_blocks)
{
    PackedUsage *series[STEPS];
    Share model[CONTEXTS] = {0};

    for (unsigned step = 0; step < STEPS; step++) {
        UsagePacker packer = usage_packer(with_blocks);
        bool is_changed[CONTEXTS] = {0};
        size_t changed = 0;

        for (unsigned left = random_below(CONTEXTS); left > 0; left--) {
            unsigned i = random_below(CONTEXTS);
            Share share = {numbered_stack(i), one_in(3) ? 0 : (Long)random_bits(64),
                           (Long)random_bits(2)};

            if (step == 0 && is_changed[i])
                continue;
            usage_pack(&packer, share);
            model[i] = (Share){share.context, share.bytes, with_blocks ? share.blocks : 0};
            changed += !is_changed[i];
            is_changed[i] = true;
        }
        const PackedUsage *base = step ? series[step - 1] : NULL;
        expect_unpacks_to(series[step] = usage_packed(&packer, base), model);
        g_autoptr(Array) changes = usage_changes(series[step], base);
        EXPECT_EQUAL(array_size(changes), changed);
    }
    for (unsigned step = 0; step < STEPS; step++)
        platform_release(series[step]);
}

TEST(packed_changes_add_up_to_the_latest_usage)
{
    for (unsigned round = 0; round < 10; round++)
        pack_a_series(round % 2);
}

TEST(leaked_is_definite_and_indirect_together)
{
    Profile profile = {0};

    profile_sum_leaks(&profile);
    EXPECT(!profile.measures[MEASURE_LEAKED]);
    for (LeakKind kind = 0; kind < (LeakKind)LEAK_KINDS; kind++)
        profile.measures[MEASURE_FIRST_KIND + kind] = USAGE({numbered_stack(1), 1 << kind, 1});
    profile_sum_leaks(&profile);
    Share leaked = usage_total(profile.measures[MEASURE_LEAKED]);
    EXPECT_EQUAL(leaked.bytes, (1 << LEAK_DEFINITE) + (1 << LEAK_INDIRECT));
    EXPECT_TEXT(text_share_in_column(leaked), "            12 B in 2 blocks");
    profile_destroy(&profile);
}

TEST(each_measure_and_kind_is_found_by_its_name)
{
    unsigned set;

    for (Measure measure = 0; measure < MEASURES; measure++)
        EXPECT_EQUAL(text_index_among(measure_names(measure).name, measure_choices()), measure);
    EXPECT(text_to_set("definite,possible", leak_kind_list(), &set));
    EXPECT_EQUAL(set, 1 << LEAK_DEFINITE | 1 << LEAK_POSSIBLE);
    EXPECT(!text_to_set("garbage", leak_kind_list(), &set));
}

#include "core/base/varint.h"
#include "support/cases.h"

TEST(a_varint_reads_back_only_when_it_is_whole)
{
    for (unsigned round = 0; round < 5000; round++) {
        ULong number = round ? random_bits(64) : ~0ULL;
        uint8_t bytes[VARINT_MOST_BYTES];
        const uint8_t *end = varint_put(bytes, number);
        const uint8_t *next = bytes;
        ULong read;

        EXPECT_EQUAL(end - bytes, (64 - __builtin_clzll(number | 1) + 6) / 7);
        EXPECT(varint_take(&next, end, &read) && read == number && next == end);
        next = bytes;
        EXPECT(!varint_take(&next, end - 1, &read));
    }
}

TEST(a_varint_of_more_than_64_bits_is_refused)
{
    for (unsigned last = 2; last <= UINT8_MAX; last++) {
        uint8_t bytes[VARINT_MOST_BYTES + 1] = {0};
        const uint8_t *next = memset(bytes, 0x80, VARINT_MOST_BYTES);

        bytes[VARINT_MOST_BYTES - 1] = last;
        EXPECT(!varint_take(&next, bytes + sizeof bytes, &(ULong){0}));
    }
}

TEST(signs_fold_into_the_lowest_bit)
{
    const Long in_order[] = {0, -1, 1, -2, 2};

    for (unsigned i = 0; i < COUNT_OF(in_order); i++)
        EXPECT_EQUAL(varint_fold_sign(in_order[i]), i);
    EXPECT_EQUAL(varint_fold_sign(INT64_MIN), UINT64_MAX);
    for (unsigned round = 0; round < 1000; round++) {
        Long number = (Long)(random_bits(64) ^ (one_in(2) ? ~0ULL : 0));

        EXPECT_EQUAL(varint_unfold_sign(varint_fold_sign(number)), number);
    }
}

#include "core/saving/gzip.h"

#include <zlib.h>

#include "support/host.h"

/* Compresses in pieces of a size, has zlib undo that, and gives the compressed size. */
static size_t round_trip(const GString *text, size_t piece)
{
    enum { WITH_GZIP_HEADER = 16 };
    g_auto(Buffer) packed = buffer_start();
    g_autofree char *unpacked = g_malloc(text->len + 1);
    Gzip *gzip = gzip_start(&packed.out);

    for (size_t done = 0; done < text->len; done += piece) {
        size_t count = MIN(piece, text->len - done);
        g_autofree char *copy = memcpy(g_malloc(count), text->str + done, count);

        gzip_add(gzip, copy, count);
    }
    gzip_finish(gzip);

    z_stream stream = {.next_in = packed.bytes->elements,
                       .avail_in = packed.bytes->count,
                       .next_out = (Bytef *)unpacked,
                       .avail_out = text->len + 1};
    inflateInit2(&stream, MAX_WBITS + WITH_GZIP_HEADER);
    EXPECT_EQUAL(inflate(&stream, Z_FINISH), Z_STREAM_END);
    EXPECT(stream.avail_in == 0 && stream.total_out == text->len);
    EXPECT(memcmp(unpacked, text->str, text->len) == 0);
    inflateEnd(&stream);
    return packed.bytes->count;
}

TEST(zlib_reads_matches_of_every_length_and_distance)
{
    for (unsigned round = 0; round < 100; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        size_t size = round < 10 ? round : random_bits(18);
        unsigned alphabet = 1 + random_bits(8);

        while (text->len < size) {
            size_t distance = 1 + random_bits(16);

            g_string_append_c(text, (char)random_below(alphabet));
            for (size_t left = one_in(20) ? random_bits(9) : 0; left && distance <= text->len;
                 left--)
                g_string_append_c(text, text->str[text->len - distance]);
        }
        round_trip(text, one_in(2) ? size : 1000 + random_bits(17));
    }
}

/* Fibonacci's counts make the deepest tree. Bytes that count up keep the others from matching. */
TEST(a_code_that_would_be_too_long_is_flattened)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (unsigned byte = 0, count = 1, next = 2, place = 0; byte < 19; byte++) {
        for (unsigned i = 0; i < count; i++, place++)
            g_string_append_len(
                text, (char[]){(char)byte, (char)(32 + place % 101), (char)(140 + place % 103)}, 3);
        next += count;
        count = next - count;
    }
    round_trip(text, text->len);
}

TEST(records_shrink_as_with_zlibs_fastest_and_noise_hardly_grows)
{
    g_autoptr(GString) text = g_string_new(NULL);
    uLongf size = 1 << 20;
    g_autofree Bytef *zlibs = g_malloc(size);

    for (unsigned id = 0; id < 20000; id++)
        g_string_append_printf(text, "context %u %u %llu\n", id, id - id % 7, random_bits(12));
    EXPECT_EQUAL(compress2(zlibs, &size, (Bytef *)text->str, text->len, Z_BEST_SPEED), Z_OK);
    EXPECT(round_trip(text, text->len) < size * 11 / 10);

    for (size_t i = 0; i < text->len; i++)
        text->str[i] = (char)random_below(256);
    EXPECT(round_trip(text, text->len) < text->len * 101 / 100);
}

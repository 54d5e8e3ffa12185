#include "record/process/memory.h"
#include "support/process.h"

static void count_bytes(Addr start, const uint8_t *bytes, size_t count, void *total)
{
    (void)start;
    for (size_t i = 0; i < count; i++)
        *(size_t *)total += bytes[i] == 0;
}

TEST(reading_never_touches_a_hole)
{
    size_t page = process.page_bytes;
    Addr start = process_map(4 * page, PAGE_DATA);
    Addr hole = start + 2 * page;
    size_t zeros = 0;
    char copy[8];

    process_set_use(hole, page, PAGE_UNREADABLE);
    own_process.each_written_run(&own_process, NULL, 0, ~(Addr)0, count_bytes, &zeros);
    EXPECT_EQUAL(zeros, 3 * page);

    memcpy((char *)start + page - 3, "across", sizeof "across");
    EXPECT(memory_read(start + page - 3, copy, sizeof copy) && strcmp(copy, "across") == 0);
    EXPECT_TEXT(process_string(&own_process, start + page - 3, sizeof "across"), "across");
    EXPECT_TEXT(process_string(&own_process, start + page - 3, strlen("across")), NULL);

    memset((char *)hole - sizeof(Addr), 0xff, sizeof(Addr));
    EXPECT_EQUAL(memory_word(hole - sizeof(Addr)), ~(Addr)0);
    EXPECT_EQUAL(memory_word(hole - sizeof(Addr) + 1), 0);
    EXPECT_TEXT(process_string(&own_process, hole - 2, 100), NULL);
    EXPECT(!memory_read(start, copy, SIZE_MAX) && !memory_read(-(Addr)4, copy, sizeof copy));
}

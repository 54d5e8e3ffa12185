#include "support/host.h"

typedef struct {
    uint8_t *memory;
    size_t bytes;
} Held;

static void expect_filled(const uint8_t *memory, size_t bytes, uint8_t value)
{
    EXPECT(!bytes || (memory[0] == value && memcmp(memory, memory + 1, bytes - 1) == 0));
}

static void churn(Arena *arena)
{
    Held held[50] = {0};

    for (unsigned step = 0; step < 3000; step++) {
        uint8_t number = random_below(COUNT_OF(held));
        Held *one = &held[number];
        size_t bytes = one_in(4) ? (1U << random_below(17)) + random_below(3) - 1 : random_bits(17);

        expect_filled(one->memory, one->bytes, number + 1);
        if (one_in(2)) {
            one->memory = arena_resize(arena, one->memory, bytes, 1);
            expect_filled(one->memory, MIN(bytes, one->bytes), number + 1);
        } else {
            arena_free(arena, one->memory);
            one->memory = arena_allocate(arena, bytes, 1);
            expect_filled(one->memory, bytes, 0);
        }
        EXPECT_EQUAL((Addr)one->memory % _Alignof(ULong), 0);
        memset(one->memory, number + 1, one->bytes = bytes);
    }
    for (unsigned i = 0; i < COUNT_OF(held); i++)
        arena_free(arena, held[i].memory);
}

TEST(pieces_start_as_zeros_and_never_overlap)
{
    Arena arena = {0};

    churn(NULL);
    EXPECT_EQUAL(host.maps, 0);
    churn(&arena);
    arena_clear(&arena);
    EXPECT_EQUAL(host.mapped_bytes, 0);
}

TEST(a_rewound_arena_gives_zeros_again_and_keeps_only_a_little)
{
    Arena arena = {0};

    for (unsigned round = 0; round < 100; round++) {
        size_t bytes = 1 + random_below(10000);
        uint8_t *memory = arena_allocate(&arena, bytes, 1);

        expect_filled(memory, bytes, 0);
        arena_free(&arena, memset(memory, 1, bytes));
        arena_rewind(&arena);
    }
    EXPECT_EQUAL(host.maps, 1);
    arena_allocate(&arena, 1 << 20, 1);
    arena_rewind(&arena);
    EXPECT_EQUAL(host.mapped_bytes, 0);
}

TEST(an_arena_reuses_small_pieces_and_returns_large_ones)
{
    g_auto(Arena) arena = {0};

    arena_free(&arena, arena_allocate(&arena, 1, 1000));
    size_t mapped = host.mapped_bytes;
    for (unsigned i = 0; i < 10000; i++)
        arena_free(&arena, arena_allocate(&arena, 1, 1000));
    arena_free(&arena, arena_allocate(&arena, 1, 1 << 20));
    EXPECT_EQUAL(host.mapped_bytes, mapped);
}

static void fill_containers(Arena *arena)
{
    Array *array = NEW_ARRAY_IN(arena, ULong);
    HashTable hash = {.arena = arena};
    Table table = {.arena = arena};

    for (ULong i = 0; i < 20000; i++) {
        array_add(array, &i);
        hash_number(&hash, i, NULL);
        TABLE_ADD(ULong, table, i);
    }
}

TEST(an_arena_is_returned_whole_whichever_mapping_fails)
{
    static Arena arena;

    fill_containers(&arena);
    arena_clear(&arena);
    unsigned maps = host.maps;
    EXPECT(maps > 5);
    for (host.refused_map = 1; host.refused_map <= maps; host.refused_map++) {
        host.maps = 0;
        EXPECT_TEXT(WHY_STOPPED(fill_containers(&arena)), "there is not enough memory");
        arena_clear(&arena);
        EXPECT_EQUAL(host.mapped_bytes, 0);
    }
}

TEST(small_pieces_make_do_with_a_smaller_mapping)
{
    Arena arena = {0};

    host.refused_map = 2;
    while (host.maps < host.refused_map)
        arena_allocate(&arena, 1000, 1);
    EXPECT_EQUAL(host.mapped_bytes, 2 << 20);
    arena_clear(&arena);
}

TEST(a_size_that_overflows_is_never_allocated)
{
    static Arena arena;

    EXPECT_LIKE(WHY_STOPPED(arena_allocate(&arena, SIZE_MAX / 8 + 2, 8)), "*than a process can*");
    EXPECT_LIKE(WHY_STOPPED(arena_resize(&arena, NULL, SIZE_MAX, 1)), "*than a process can*");
    EXPECT_LIKE(WHY_STOPPED(arena_allocate(NULL, SIZE_MAX / 8 + 2, 8)), "*failed check*");
    EXPECT_EQUAL(host.maps, 0);
}

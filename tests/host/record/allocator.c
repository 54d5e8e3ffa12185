/* Our allocator, with its pages, its slabs and its columns. */
#include "record/blocks/allocator.h"
#include "record/blocks/columns.h"
#include "support/process.h"

enum { HELD = 150, MIB = 1 << 20 };

/* The model. A block is filled with its owner's site, and that plus N is in its Nth column. */
static Block held[HELD];
static unsigned columns_set[HELD];

static size_t room_of(const Block *block)
{
    return block->size + block->padding;
}

static void expect_filled(Addr start, size_t bytes, uint8_t value)
{
    const uint8_t *memory = (const uint8_t *)start;

    EXPECT(!bytes || (*memory == value && memcmp(memory, memory + 1, bytes - 1) == 0));
}

static void expect_same(const Block *found, const Block *block)
{
    EXPECT(found->start == block->start && found->size == block->size &&
           found->padding == block->padding && found->owner.site == block->owner.site &&
           found->owner.thread == block->owner.thread && !found->foreign_number);
}

static void expect_intact(const Block *block)
{
    const size_t offsets[] = {0, random_below(room_of(block)), room_of(block) - 1};
    Block found;

    expect_filled(block->start, room_of(block), block->owner.site);
    for (unsigned i = 0; i < COUNT_OF(offsets); i++) {
        EXPECT(allocator_find(block->start + offsets[i], &found));
        expect_same(&found, block);
    }
    EXPECT(!allocator_free(block->start + 1, &found));
    for (ColumnId column = 0; column < column_count; column++)
        EXPECT_EQUAL(column_get(column, block),
                     column < columns_set[block - held] ? block->owner.site + column : 0);
}

static void fill(Block *block)
{
    EXPECT(block->padding > 0);
    memset((void *)block->start, (int)block->owner.site, room_of(block));
    for (ColumnId column = 0; column < column_count; column++)
        column_set_newborn(column, block->owner.site + column);
    columns_fill(block);
    columns_set[block - held] = column_count;
}

static size_t random_size(void)
{
    if (one_in(4))
        return (1U << random_below(17)) - random_below(2);
    return one_in(3) ? 3000 : random_bits(one_in(25) ? 22 : 16);
}

static void release(Block *block)
{
    Block freed;

    EXPECT(allocator_free(block->start, &freed));
    expect_same(&freed, block);
    EXPECT(!allocator_free(block->start, &freed) && !allocator_find(block->start, &freed));
    *block = (Block){0};
}

/* Gives false if there was no memory. */
static bool change(Block *block, size_t least_alignment)
{
    Block next = {.size = random_size(), .owner = {1 + random_below(255), random_below(1 << 16)}};
    size_t alignment = one_in(5) ? 1U << random_below(18) : 0;

    if (!block->start) {
        if (!allocator_allocate(&next, alignment))
            return false;
        EXPECT_EQUAL(next.start % MAX(alignment, least_alignment), 0);
        expect_filled(next.start, room_of(&next), 0);
    } else if (one_in(2)) {
        release(block);
        return true;
    } else if (one_in(5)) {
        allocator_set_owner(block->start, next.owner);
        next = (Block){block->start, block->size, block->padding, next.owner, 0};
    } else {
        next.size = one_in(2) ? next.size : block->size + block->size / 5;
        if (!allocator_resize(block, &next))
            return false;
        expect_filled(next.start, MIN(room_of(block), next.size), block->owner.site);
        if (next.size < block->size) /* What was cut off must hold no block. */
            expect_filled(next.start + next.size, next.padding, 0);
    }
    *block = next;
    fill(block);
    return true;
}

typedef struct {
    Addr end;
    unsigned count;
} Tour;

static void count_in_order(const Block *block, void *data)
{
    Tour *tour = data;

    EXPECT(block->start >= tour->end);
    *tour = (Tour){block->start + room_of(block), tour->count + 1};
}

static void expect_all_intact(void)
{
    Tour tour = {0};

    EXPECT(allocator_is_valid());
    allocator_each_block(count_in_order, &tour);
    for (Block *block = held; block < held + HELD; block++) {
        if (block->start) {
            expect_intact(block);
            tour.count--;
        }
    }
    EXPECT_EQUAL(tour.count, 0);
}

/* Gives how often there was no memory. */
static unsigned churn(size_t least_alignment)
{
    unsigned refusals = 0;

    slabs_init(least_alignment);
    for (unsigned step = 1; step <= 4000; step++) {
        Block *block = &held[random_below(HELD)];

        if (block->start)
            expect_intact(block);
        refusals += !change(block, least_alignment);
        if (step % 1000 == 0)
            column_create();
        if (step % 250 == 0)
            expect_all_intact();
    }
    return refusals;
}

TEST(blocks_start_as_zeros_and_keep_their_contents)
{
    EXPECT_EQUAL(churn(8), 0);
}

TEST(the_allocator_works_with_large_pages_and_alignment)
{
    process.page_bytes = 1 << 16;
    EXPECT_EQUAL(churn(PAGE_BYTES), 0);
}

TEST(the_allocator_works_in_locked_memory)
{
    process.keeps_pages = true;
    EXPECT_EQUAL(churn(16), 0);
}

TEST(running_out_of_memory_damages_no_block)
{
    process.most_heap_bytes = 4 * MIB;
    EXPECT(churn(16) > 0);
}

static Block allocated(size_t size)
{
    Block block = {.size = size, .owner.site = 1};

    EXPECT(allocator_allocate(&block, 0));
    return block;
}

TEST(an_impossible_size_or_alignment_is_refused)
{
    const size_t huge[] = {SIZE_MAX, SIZE_MAX - PAGE_BYTES, PTRDIFF_MAX, PTRDIFF_MAX - PAGE_BYTES};

    slabs_init(16);
    Block small = allocated(1);
    Block large = allocated(MIB);
    for (unsigned i = 0; i < COUNT_OF(huge); i++) {
        Block wanted = {.size = huge[i], .owner.site = 1};

        EXPECT(!allocator_allocate(&wanted, 0) && !allocator_allocate(&wanted, SIZE_MAX / 2 + 1));
        EXPECT(!allocator_resize(&small, &wanted) && !allocator_resize(&large, &wanted));
        EXPECT(!allocator_free(huge[i], &wanted));
    }
    EXPECT(!allocator_allocate(&small, SIZE_MAX / 2 + 1));
    EXPECT(allocator_is_valid());
}

TEST(every_size_fits_its_slot_and_every_offset_finds_its_slot)
{
    slabs_init(8);
    for (size_t size = 0; size <= SLAB_LARGEST_BLOCK; size++) {
        size_t slot_bytes = size_class_for(size)->slot_bytes;

        EXPECT(slot_bytes > size && slot_bytes - size <= MAX(size / 8, 8));
    }
    for (SizeClass *class = size_classes; class->slot_bytes; class ++) {
        const Span *slab = slab_create(class);

        for (size_t offset = class->slot_bytes; offset <= slab->bytes;
             offset += class->slot_bytes) {
            EXPECT_EQUAL(slab_index_at(slab, slab->start + offset), offset / class->slot_bytes);
            EXPECT_EQUAL(slab_index_at(slab, slab->start + offset - 1),
                         offset / class->slot_bytes - 1);
        }
    }
}

static void expect_memory_goes_back(void)
{
    static Block blocks[4000];

    slabs_init(16);
    for (unsigned i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = allocated(i % 2 ? 9000 : 30000);
    size_t most = process.heap_bytes;
    for (unsigned i = 0; i < COUNT_OF(blocks); i++)
        release(&blocks[i]);
    EXPECT(allocator_is_valid());
    g_assert_cmpuint(pages_totals().in_use, <, MIB);
    g_assert_cmpuint(pages_totals().dirty, <, 5 * MIB);
    g_assert_cmpuint(process.heap_bytes, <, most / 2);
}

TEST(freed_memory_goes_back_to_the_system)
{
    expect_memory_goes_back();
}

TEST(freed_memory_goes_back_in_large_pages)
{
    process.page_bytes = 1 << 16;
    expect_memory_goes_back();
}

TEST(a_block_that_grows_in_steps_is_seldom_copied)
{
    size_t copied = 0;

    slabs_init(16);
    Block block = allocated(SLAB_LARGEST_SLOT);
    while (block.size < 4 * MIB) {
        Block next = {.size = block.size + PAGE_BYTES, .owner.site = 1};

        allocated(5 * PAGE_BYTES); /* In its way, perhaps. */
        EXPECT(allocator_resize(&block, &next));
        copied += next.start == block.start ? 0 : block.size;
        block = next;
    }
    g_assert_cmpuint(copied, <, 4 * block.size);
}

TEST(a_damaged_allocator_is_not_valid)
{
    slabs_init(16);
    Span *slab = span_at(allocated(10).start);
    Span *large = span_at(allocated(MIB).start);
    Span *unused = span_at(large->start + large->bytes);

    EXPECT_NOTICED(allocator_is_valid(), slab->slab.used, 2);
    EXPECT_NOTICED(allocator_is_valid(), slab->slab.slots[0].site, 0);
    EXPECT_NOTICED(allocator_is_valid(), large->large.size, 2 * MIB);
    EXPECT_NOTICED(allocator_is_valid(), unused->kind, SPAN_DIRTY);
}

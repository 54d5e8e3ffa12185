/* The numbers and the scan, against looking every word up in a list of blocks. */
#include "record/blocks/allocator.h"
#include "record/heap/foreign_ledger.h"
#include "record/process/memory.h"
#include "record/scan/block_numbers.h"
#include "record/scan/interior.h"
#include "support/graphs.h"
#include "support/heap.h"

enum { WORD = sizeof(Addr), ROOT_BYTES = 5 << 12 };

static Array *blocks; /* Of Block, in order: those that hold no other. */

static int by_start(const void *first, const void *second)
{
    return THREE_WAY(((const Block *)first)->start, ((const Block *)second)->start);
}

static const Block *block_number(size_t number)
{
    return ARRAY_AT(Block, blocks, number);
}

static NodeId block_holding(Addr address)
{
    for (NodeId number = 0; number < array_size(blocks); number++) {
        if (block_holds(block_number(number), address))
            return number;
    }
    return NO_NODE;
}

/* Of any size and alignment. */
static void declare_blocks(ForeignHeap *heap, Addr start, size_t bytes)
{
    for (Addr at = start + random_bits(5), size; at + (size = random_bits(13)) < start + bytes;
         at += MAX(size, 1) + random_bits(9)) {
        foreign_allocate(heap, (ForeignBlock){at, size, site_for(random_stack(), 0), 0, false, 0});
        array_add(blocks, foreign_starting_at(heap, at));
    }
}

/* Gives a root that has blocks in it, and that lies far below the others. */
static Addr make_blocks(void)
{
    ForeignHeap *heap = foreign_heap_create();
    Addr root = process_map(ROOT_BYTES, PAGE_DATA);

    heap_start();
    blocks = NEW_ARRAY(Block);
    declare_blocks(heap, root, ROOT_BYTES);
    process_map(40 << 20, PAGE_UNREADABLE);
    for (unsigned i = 0; i < 200; i++) {
        size_t size = i % 100 == 7 ? NUMBERS_MOST_SIZE - 1 + random_below(3) : random_bits(15);
        Addr start = heap_malloc(size, one_in(10) ? STACK("ignored") : random_stack());
        size_t before = array_size(blocks);
        Block block;

        if (i % 100 != 7 && one_in(4)) {
            heap_free(start, CONTEXT_UNKNOWN);
            continue;
        }
        if (i % 100 != 7 && one_in(10))
            declare_blocks(heap, start, size);
        if (array_size(blocks) == before && allocator_find(start, &block))
            array_add(blocks, &block);
    }
    array_sort(blocks, by_start);
    return root;
}

static Addr address_near_a_block(void)
{
    const Block *block = block_number(random_below(array_size(blocks)));
    const Addr offsets[] = {0, 0, -1, block->size - 1, block->size, random_below(block->size + 99)};

    return block->start + offsets[random_below(COUNT_OF(offsets))];
}

TEST(numbers_find_the_block_at_or_after_any_address)
{
    g_auto(Arena) arena = {0};
    Addr root = make_blocks();
    BlockNumbers numbers = numbers_collect(&own_process, &arena);

    EXPECT_EQUAL(numbers.count, array_size(blocks));
    for (unsigned round = 0; round < 10000; round++) {
        Addr address = one_in(9) ? root + random_bits(26) : address_near_a_block();
        Addr limit = address + 1 + random_bits(27);
        NodeId next = 0;
        size_t inside;
        Addr start;
        Addr end;

        NodeId found = numbers_may_hold(&numbers, address)
                           ? numbers_find(&numbers, address, &inside)
                           : NO_NODE;
        EXPECT_EQUAL(found, block_holding(address));
        EXPECT(found == NO_NODE || inside == address - block_number(found)->start);

        while (next < numbers.count && next != found && block_number(next)->start < address)
            next++;
        bool has_next = next < numbers.count && block_number(next)->start < limit;
        EXPECT_EQUAL(numbers_next_block(&numbers, address, limit, &start, &end), has_next);
        EXPECT(!has_next || (start == block_number(next)->start &&
                             end == start + MAX(block_number(next)->size, 1)));
    }
    numbers_destroy(&numbers);
}

/* The first word and the last are always among them. */
static void scatter_pointers(Addr start, size_t bytes, Addr tag)
{
    Addr *words = (Addr *)ROUND_UP(start, WORD);
    long count = (long)(ROUND_DOWN(start + bytes, WORD) - (Addr)words) / WORD;

    for (long i = 0; i < count;
         i += i + 2 < count ? 1 + (long)random_bits(13) % (count - i - 1) : 1)
        words[i] = address_near_a_block() | (one_in(2) ? tag : 0);
}

static bool overlaps_a_block(Addr word)
{
    for (Addr at = word; at < word + WORD; at++) {
        if (block_holding(at) != NO_NODE)
            return true;
    }
    return false;
}

static void send_pointers(GraphSink *sink, Addr start, size_t bytes, Addr tag, bool is_root)
{
    for (Addr at = ROUND_UP(start, WORD); at + WORD <= start + bytes; at += WORD) {
        Addr value = memory_word(at) & ~tag;
        NodeId target = value ? block_holding(value) : NO_NODE;

        if (target != NO_NODE && !(is_root && overlaps_a_block(at))) {
            size_t inside = value - block_number(target)->start;

            sink->pointer(sink, &(Pointer){target, !inside, at, .inside = inside});
        }
    }
}

TEST(the_scan_finds_every_pointer_in_blocks_and_roots)
{
    const Addr tag = 1UL << (8 * WORD - 1);
    Addr root = make_blocks();
    Transcript wanted = transcript_start();
    GraphSink *sink = &wanted.sink;
    ScanOptions options = usual_scan();

    for (unsigned pass = 0; pass < 20; pass++)
        scatter_pointers(root, ROOT_BYTES, tag);
    for (size_t i = 0; i < array_size(blocks); i++)
        scatter_pointers(block_number(i)->start, block_number(i)->size + block_number(i)->padding,
                         tag);
    process_set_use(root + ROOT_BYTES / 5 * 2, process.page_bytes, PAGE_UNREADABLE);
    process_add_root(root, root + ROOT_BYTES, ROOT_GLOBAL);

    sink->start(sink, array_size(blocks), WORD);
    for (size_t i = 0; i < array_size(blocks); i++) {
        const Block *block = block_number(i);
        const Site *site = site_by_id(block->owner.site);

        sink->block(sink, &(BlockFacts){block->start, block->size,
                                        .origin = {site->context, .is_ignored = site->ignored}});
        send_pointers(sink, block->start, block->size + block->padding, tag, false);
    }
    sink->root(sink, &(Root){ROOT_GLOBAL, .address = root});
    send_pointers(sink, root, ROOT_BYTES, tag, true);
    options.heuristics = 0;
    options.pointer_mask = ~tag;
    EXPECT_TEXT(transcript_of_scan(options), text_finish(&wanted.text));
}

TEST(an_empty_heap_has_an_empty_graph)
{
    Addr root = process_map(1, PAGE_DATA);

    heap_start();
    process_add_root(root, root + WORD, ROOT_GLOBAL);
    EXPECT_TEXT(transcript_of_scan(usual_scan()), "0 blocks, words of 8\n");
}

static BlockTraits collectable_data(Addr start)
{
    (void)start;
    return (BlockTraits){.holds_no_pointers = true, .is_collectable = true};
}

TEST(a_collectors_block_is_held_by_any_pointer_and_may_hold_none)
{
    static Addr registers[1];
    ForeignHeap *heap = foreign_heap_create();
    Addr start = process_map(1, PAGE_DATA);

    heap_start();
    heap->traits_of = collectable_data;
    foreign_allocate(heap, (ForeignBlock){start, 64, site_for(STACK("f"), 0), 0, true, 0});
    *(Addr *)start = registers[0] = start + 5;
    process_add_root((Addr)registers, (Addr)(registers + 1), ROOT_REGISTERS);
    EXPECT_LIKE(transcript_of_scan(usual_scan()),
                "*collectable 1 ignored 0 from f\nroot *\n  0 to 0+5 firm 1 variable -\n");
}

/* The block has a neighbour on each side. */
static bool holds(unsigned heuristics, size_t offset, size_t size, Addr first, Addr second)
{
    g_autofree Classes *classes = NEW(Classes);
    Addr page = process_map(4096, PAGE_DATA);
    Addr *words = (Addr *)(page + 64);
    NumberedBlock blocks[] = {{0, 3, 0}, {64, size, 0}, {4095, 1, 0}};
    unsigned *leaf = (unsigned[]){0, COUNT_OF(blocks)};
    BlockNumbers numbers = {&own_process, NULL,        blocks,         COUNT_OF(blocks),
                            page,         page + 4096, .leaves = &leaf};
    Interiors interiors = {&numbers, classes, heuristics, (uint8_t[COUNT_OF(blocks)]){0}};

    classes->process = &own_process;
    words[0] = first;
    words[1] = second;
    return interior_pointer_holds(&interiors, 1, (Addr)words, (Addr)words + offset);
}

TEST(each_heuristic_vouches_only_for_its_own_layout)
{
    const struct {
        unsigned heuristic;
        size_t offset, size;
        Addr first, second;
    } layouts[] = {{HEURISTIC_STD_STRING, 3 * WORD, 3 * WORD + 11, 4, 10},
                   {HEURISTIC_LENGTH_64, 8, 108, 100, 0},
                   {HEURISTIC_NEW_ARRAY, WORD, WORD + 35, 7, 0},
                   {HEURISTIC_NEW_ARRAY, 2 * WORD, 2 * WORD + 35, 5, 7}};

    for (typeof(*layouts) *one = layouts; one < layouts + COUNT_OF(layouts); one++) {
        EXPECT(holds(one->heuristic, one->offset, one->size, one->first, one->second));
        EXPECT(!holds(0, one->offset, one->size, one->first, one->second));
        EXPECT(!holds(HEURISTICS_ALL, one->offset + 1, one->size, one->first, one->second));
        EXPECT(!holds(HEURISTICS_ALL, one->offset, one->size + 1, one->first, one->second));
    }
    EXPECT(!holds(0, 2 * WORD, 100, 1, 50));
    own_process.has_pascal = true;
    EXPECT(holds(0, 2 * WORD, 100, 1, 50) && !holds(0, 2 * WORD, 100, 0, 50));
}

/* glibc's has at least 14 spare pairs. */
TEST(a_small_block_of_zeros_is_no_vector_of_thread_locals)
{
    EXPECT(holds(0, 2 * WORD, (15 + 2) * 2 * WORD, 15, 0));
    EXPECT(!holds(0, 2 * WORD, 4 * WORD, 0, 0));
}

TEST(an_object_is_known_by_its_virtual_tables)
{
    struct {
        Addr offset, type, table[1], base_offset, base_type, base_table[1];
        Addr type_table, type_name;
        char name[16];
    } *file = (void *)process_map(1, PAGE_OBJECT);

    *file = (typeof(*file)){.type = (Addr)&file->type_table,
                            .base_offset = -(Addr)(3 * WORD),
                            .base_type = (Addr)&file->type_table,
                            .type_table = (Addr)file,
                            .type_name = (Addr)file->name,
                            .name = "*N2ui6ButtonE"};
    heap_start();
    Addr *object = (Addr *)heap_malloc(5 * WORD, STACK("f"));
    object[0] = (Addr)file->table;
    object[3] = (Addr)file->base_table;
    object[4] = (Addr)&object[3];
    EXPECT_LIKE(transcript_of_scan(usual_scan()), "*class ui::Button *to 0+24 firm 1*");
    strcpy(file->name, "9garbled");
    EXPECT_LIKE(transcript_of_scan(usual_scan()), "*class - *to 0+24 firm 0*");
}

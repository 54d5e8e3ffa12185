/* The scan of a 32-bit process whose memory is an array. Its addresses are none of ours, so to
 * dereference one is a fault, and they are so high that a word which is taken as signed is wrong.
 */
#include "core/graph/kinds.h"
#include "record/scan/interior.h"
#include "support/graphs.h"
#include "support/heap.h"

enum { WORD = 4, PAGE = 4096 };

/* The program's file, its globals and its heap, one after another. */
#define FILE_START 0xFFF00000UL
#define GLOBALS (FILE_START + PAGE)
#define HEAP (GLOBALS + PAGE)
#define END (HEAP + 64UL * PAGE)

static uint8_t memory[END - FILE_START];
static uint32_t registers[3];

/* In order of address, and so of their numbers in the graph. */
static struct {
    Block block;
    LeakKind kind;
} blocks[32];
static NodeId block_count;
static unsigned pointer_count;

static uint8_t *bytes_at(Addr address)
{
    return memory + (address - FILE_START);
}

static void store(Addr address, uint32_t word)
{
    memcpy(bytes_at(address), &word, sizeof word);
}

static Addr start_of(NodeId block)
{
    return blocks[block].block.start;
}

/* Blocks are aligned only to a word, with one word between them. */
static NodeId add_block(size_t size, SiteId site, LeakKind kind)
{
    const Block *last = block_count ? &blocks[block_count - 1].block : NULL;
    Addr start = (last ? ROUND_UP(last->start + last->size, WORD) : HEAP) + WORD;

    blocks[block_count].block = (Block){start, size, .owner.site = site};
    blocks[block_count].kind = kind;
    return block_count++;
}

static void point(Addr word, NodeId target, size_t inside)
{
    store(word, start_of(target) + inside);
    pointer_count++;
}

static void each_block(Process *self, Arena *arena, InnerBlockVisitor visit, void *data)
{
    (void)self, (void)arena;
    for (NodeId i = 0; i < block_count; i++)
        visit(&blocks[i].block, (BlockTraits){0}, data);
}

static bool block_holding(Process *self, Addr address, Block *block)
{
    (void)self;
    for (NodeId i = 0; i < block_count; i++) {
        if (block_holds(&blocks[i].block, address)) {
            *block = blocks[i].block;
            return true;
        }
    }
    return false;
}

static Epoch first_epoch(const Block *block)
{
    (void)block;
    return 0;
}

static bool read_bytes(Process *self, Addr start, void *copy, size_t count)
{
    (void)self;
    if (start < FILE_START || start > END || count > END - start)
        return false;
    memcpy(copy, bytes_at(start), count);
    return true;
}

static Window window_at(Process *self, Addr address)
{
    (void)self;
    return (Window){address, END, bytes_at(address)};
}

static void each_written_run(Process *self, Arena *arena, Addr start, Addr end, BytesVisitor visit,
                             void *data)
{
    (void)self, (void)arena;
    for (Addr next; start < end; start = next) {
        next = MIN(ROUND_DOWN(start, PAGE) + PAGE, end);
        visit(start, bytes_at(start), next - start, data);
    }
}

static bool is_in_object(Process *self, Addr address, AddressRange *same)
{
    (void)self;
    *same = (AddressRange){address, address};
    return FILE_START <= address && address < GLOBALS;
}

static void each_root_area(Process *self, Arena *arena, AreaVisitor visit, void *data)
{
    (void)self, (void)arena;
    visit(&(RootArea){GLOBALS, HEAP, NULL}, data);
    visit(&(RootArea){0, sizeof registers, registers}, data);
}

static bool describe_word(RootArea *area, Addr address, Addr value, Root *root,
                          const char **variable)
{
    (void)address, (void)value;
    *root = (Root){area->registers ? ROOT_REGISTERS : ROOT_GLOBAL, .address = area->start};
    *variable = NULL;
    return true;
}

static void scan(Arena *arena, ScanOptions options, GraphSink *sink)
{
    Process narrow = {.word_bytes = WORD,
                      .each_block = each_block,
                      .block_holding = block_holding,
                      .epoch_of = first_epoch,
                      .read = read_bytes,
                      .window_at = window_at,
                      .each_written_run = each_written_run,
                      .is_in_object = is_in_object,
                      .each_root_area = each_root_area,
                      .describe_word = describe_word};

    scan_process(&narrow, arena, options, sink);
}

/* It has the blocks, the kinds and as many pointers as were planted. */
static Graph *checked_graph(Arena *arena)
{
    Graph *graph = scan_into_graph(scan, arena, usual_scan());

    EXPECT(graph_is_valid(graph));
    EXPECT_EQUAL(graph->word_bytes, WORD);
    EXPECT_EQUAL(graph->block_count, block_count);
    EXPECT_EQUAL(graph->edges.count, pointer_count);
    for (NodeId i = 0; i < block_count; i++) {
        EXPECT_EQUAL(graph->blocks[i].start, start_of(i));
        EXPECT_EQUAL(graph_size(graph, i), blocks[i].block.size);
        EXPECT_EQUAL(graph->kind[i], blocks[i].kind);
    }
    return graph;
}

static Addr word_that_holds(const Graph *graph, NodeId block)
{
    NodeId holder = graph->holder[block];

    return graph_pointer(graph, holder, graph_best_edge(graph, holder, block)).address;
}

static SiteId some_site(void)
{
    heap_start();
    return site_for(STACK("f"), 0);
}

TEST(a_32_bit_process_has_its_chains_and_its_leaks)
{
    g_auto(Arena) arena = {0};
    SiteId site = some_site();
    NodeId head = add_block(12, site, LEAK_REACHABLE);
    NodeId large = add_block(40 * PAGE + 2, site, LEAK_REACHABLE);
    NodeId stackless = add_block(WORD, 0, LEAK_REACHABLE);
    NodeId tail = add_block(1, site, LEAK_REACHABLE);
    NodeId in_register = add_block(8, site, LEAK_REACHABLE);
    NodeId lost = add_block(20, 0, LEAK_DEFINITE);
    NodeId orphan = add_block(8, site, LEAK_INDIRECT);
    NodeId entered = add_block(3 * PAGE, site, LEAK_POSSIBLE);
    Addr last_global = HEAP - WORD;
    Addr last_of_large = start_of(large) + 40UL * PAGE - WORD;

    point(last_global, head, 0);
    point(start_of(head) + WORD, large, 0);
    point(start_of(head) + 2UL * WORD, entered, 2 * PAGE + 1);
    point(last_of_large, stackless, 0);
    point(start_of(stackless), tail, 0);
    point(start_of(lost) + 4UL * WORD, orphan, 0);
    registers[2] = start_of(in_register);
    pointer_count++;

    /* No pointers: one that is not aligned, one between blocks, and one just past a block. */
    store(GLOBALS + 2, start_of(lost));
    store(start_of(head) - WORD, start_of(lost));
    store(GLOBALS + 3UL * WORD, start_of(lost) + 20);

    const Graph *graph = checked_graph(&arena);

    EXPECT_EQUAL(graph_root(graph, graph->holder[head])->kind, ROOT_GLOBAL);
    EXPECT_EQUAL(graph_root(graph, graph->holder[in_register])->kind, ROOT_REGISTERS);
    EXPECT_EQUAL(word_that_holds(graph, head), last_global);
    EXPECT_EQUAL(word_that_holds(graph, large), start_of(head) + WORD);
    EXPECT_EQUAL(word_that_holds(graph, stackless), last_of_large);
    EXPECT_EQUAL(graph->holder[tail], stackless);
    EXPECT_EQUAL(graph->holder[orphan], lost);
    EXPECT_EQUAL(graph_pointer(graph, head, graph_best_edge(graph, head, entered)).inside,
                 2 * PAGE + 1);
    EXPECT_EQUAL(graph_context(graph, head), STACK("f"));
    EXPECT_EQUAL(graph_context(graph, stackless), CONTEXT_CUT);
    EXPECT_EQUAL(graph_context(graph, lost), CONTEXT_CUT);
}

TEST(the_heuristics_and_classes_of_a_32_bit_process_go_by_its_words)
{
    g_auto(Arena) arena = {0};
    SiteId site = some_site();
    NodeId array = add_block(WORD + 7 * 5, site, LEAK_REACHABLE);
    NodeId no_array = add_block(WORD + 7 * 5, site, LEAK_POSSIBLE);
    NodeId string = add_block(3 * WORD + 10 + 1, site, LEAK_REACHABLE);
    NodeId object = add_block(5UL * WORD, site, LEAK_REACHABLE);
    Addr type_info = FILE_START + 100;
    Addr name = FILE_START + 200;
    Addr table = FILE_START + 300;
    Addr base_table = FILE_START + 400;

    store(start_of(array), 7);
    store(start_of(array) + WORD, 1); /* With the count, a wider word would be another. */
    point(GLOBALS, array, WORD);
    store(start_of(no_array), 8);
    point(GLOBALS + WORD, no_array, WORD);

    store(start_of(string), 4);
    store(start_of(string) + WORD, 10);
    point(GLOBALS + 2UL * WORD, string, 3UL * WORD);

    strcpy((char *)bytes_at(name), "N2ui6ButtonE");
    store(type_info, FILE_START);
    store(type_info + WORD, name);
    store(table - WORD, type_info);
    store(base_table - WORD, type_info);
    store(base_table - 2UL * WORD, -3 * WORD);
    store(start_of(object), table);
    store(start_of(object) + 3UL * WORD, base_table);
    point(GLOBALS + 3UL * WORD, object, 3UL * WORD);

    EXPECT_TEXT(graph_origin(checked_graph(&arena), object)->class, "ui::Button");
}

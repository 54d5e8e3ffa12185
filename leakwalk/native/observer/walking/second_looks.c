#include "native/observer/walking/second_looks.h"

#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/graph/kinds.h"
#include "native/observer/process/proc.h"
#include "native/observer/walking/blocks.h"
#include "native/observer/walking/roots.h"
#include "record/heap/heap.h"

/* A third to the twelfth is two in a million. */
enum { QUIET_SCANS = 12, MOST_SCANS = 100 };

typedef enum { SEEMS_LOST, MAY_BE_HELD, IS_HELD } Standing;

typedef struct {
    Process process; /* Its blocks are those that still seem lost, and the others are roots. */
    const Graph *graph;
    Array *candidates; /* Of NodeId, in order: those that still seem lost. */
    uint8_t *standing; /* By block of the graph. */
    Array *blocks;     /* Of Block: the candidates as they are now. */
} Doubt;

static bool is_candidate(const Doubt *doubt, size_t *next, const Block *block)
{
    while (*next < array_size(doubt->blocks) &&
           ARRAY_AT(Block, doubt->blocks, *next)->start < block->start)
        ++*next;
    return *next < array_size(doubt->blocks) &&
           ARRAY_AT(Block, doubt->blocks, *next)->start == block->start;
}

static void each_candidate(Process *process, Arena *arena, InnerBlockVisitor visit, void *data)
{
    const Doubt *doubt = (Doubt *)process;

    (void)arena;
    for (size_t i = 0; i < array_size(doubt->blocks); i++)
        visit(array_at(doubt->blocks, i), (BlockTraits){0}, data);
}

static bool candidate_holding(Process *process, Addr address, Block *block)
{
    const Doubt *doubt = (Doubt *)process;
    size_t below = ARRAY_COUNT_UP_TO(Block, doubt->blocks, start, address);

    if (below)
        *block = *ARRAY_AT(Block, doubt->blocks, below - 1);
    return below && block_holds(block, address);
}

/* Blocks that are side by side, which are read as one. */
typedef struct {
    RootArea area;
    const Doubt *doubt;
    size_t next;
    AreaVisitor visit;
    void *data;
} BlockRun;

static void visit_block_as_root(const Block *block, BlockTraits traits, void *data)
{
    BlockRun *run = data;

    (void)traits;
    if (is_candidate(run->doubt, &run->next, block))
        return;
    if (block->start > run->area.end + run->doubt->process.word_bytes) {
        run->visit(&run->area, run->data);
        run->area.start = block->start;
    }
    run->area.end = block->start + block->size + block->padding;
}

/* The area of the latest root that is a block. */
static const RootArea *area_of_blocks;

static void each_root_and_block(Process *process, Arena *arena, AreaVisitor visit, void *data)
{
    BlockRun run = {.doubt = (Doubt *)process, .visit = visit, .data = data};

    area_of_blocks = NULL;
    observed_process.each_root_area(&observed_process, arena, visit, data);
    area_of_blocks = &run.area;
    observed_process.each_block(&observed_process, arena, visit_block_as_root, &run);
    visit(&run.area, data);
    area_of_blocks = NULL;
}

static bool describe_word(RootArea *area, Addr address, Addr value, Root *root,
                          const char **variable)
{
    *root = (Root){ROOT_MAPPING, .address = area->start, .context = CONTEXT_START_UP};
    /* A block may have been freed since the list of them was read. */
    return area == area_of_blocks
               ? !roots_is_link_to_free_chunk(&observed_process, value)
               : observed_process.describe_word(area, address, value, root, variable);
}

/* One that has been freed was held. */
static void find_candidates(Doubt *doubt)
{
    const Graph *graph = doubt->graph;
    size_t kept = 0;

    array_truncate(doubt->blocks, 0);
    for (size_t i = 0; i < array_size(doubt->candidates); i++) {
        NodeId node = *ARRAY_AT(NodeId, doubt->candidates, i);
        Block block;

        if (doubt->standing[node] != SEEMS_LOST)
            continue;
        if (!blocks_holding(NULL, graph->blocks[node].start, &block) ||
            block.start != graph->blocks[node].start || block.size != graph_size(graph, node) ||
            (block.owner.site &&
             site_by_id(block.owner.site)->context != graph_context(graph, node))) {
            doubt->standing[node] = IS_HELD;
            continue;
        }
        array_add(doubt->blocks, &block);
        *ARRAY_AT(NodeId, doubt->candidates, kept++) = node;
    }
    array_truncate(doubt->candidates, kept);
}

static Doubt *present_doubt;

static void scan_candidates(Arena *arena, ScanOptions options, GraphSink *sink)
{
    scan_process(&present_doubt->process, arena, options, sink);
}

/* Gives whether any has turned out to be held. */
static bool look_again(Doubt *doubt, Arena *arena, ScanOptions options)
{
    size_t before = array_size(doubt->candidates);
    bool has_found = false;

    find_candidates(doubt);
    present_doubt = doubt;

    const Graph *graph = scan_into_graph(scan_candidates, arena, options);

    if (proc_is_gone())
        platform_abandon_walk("the process has ended");
    picture_check_counting();
    for (NodeId i = 0; i < graph->block_count; i++) {
        if (!leak_kind_is_lost(graph->kind[i])) {
            doubt->standing[*ARRAY_AT(NodeId, doubt->candidates, i)] =
                graph_leak_kind(graph, i) == LEAK_REACHABLE ? IS_HELD : MAY_BE_HELD;
            has_found = true;
        }
    }
    return has_found || array_size(doubt->candidates) < before;
}

typedef struct {
    HashNode node; /* Keyed by context. */
    ULong blocks;
} LostCount;

/* A stack that has lost more blocks than the registers can hold has surely lost some. */
static void allow_for_registers(Doubt *doubt, ULong most_held)
{
    const Graph *graph = doubt->graph;
    HashTable counts = {.arena = graph->arena};

    for (int is_counted = 0; is_counted < 2; is_counted++) {
        for (size_t i = 0; i < array_size(doubt->candidates); i++) {
            NodeId node = *ARRAY_AT(NodeId, doubt->candidates, i);

            if (doubt->standing[node] != SEEMS_LOST || graph->kind[node] != LEAK_DEFINITE)
                continue;

            LostCount *count = HASH_NODE(LostCount, counts, graph_context(graph, node));

            if (!is_counted)
                count->blocks++;
            else if (count->blocks <= most_held)
                doubt->standing[node] = MAY_BE_HELD;
        }
    }
}

static void send_held(const Doubt *doubt, GraphSink *sink)
{
    bool has_root = false;

    for (NodeId node = 0; node < doubt->graph->block_count; node++) {
        if (doubt->standing[node] == SEEMS_LOST)
            continue;
        if (!has_root)
            sink->root(sink, &(Root){ROOT_REGISTERS, .thread = ROOT_OF_MOVING_POINTERS});
        has_root = true;
        sink->pointer(sink, &(Pointer){node, .is_firm = doubt->standing[node] == IS_HELD});
    }
}

static Arena pass_arena;

void second_looks_end(void)
{
    arena_clear(&pass_arena);
}

/* Gives the fewest threads whose registers were not known, or ~0 if the scans never fell quiet. */
static unsigned look_until_quiet(Doubt *doubt, Picture picture, ScanOptions options)
{
    unsigned unknown = picture.has_held ? picture.unknown : ~0U;
    unsigned quiet = 0;

    options.finds_classes = false;
    blocks_forget();
    for (unsigned scans = 0; quiet < QUIET_SCANS && array_size(doubt->candidates); scans++) {
        if (scans == MOST_SCANS)
            return ~0U;
        progress_report("making sure of lost blocks", quiet, QUIET_SCANS);
        blocks_abandon();
        second_looks_end();
        picture = picture_take(false);
        picture_complete(&pass_arena);
        quiet = look_again(doubt, &pass_arena, options) ? 0 : quiet + picture.has_held;
        unknown = picture.has_held ? MIN(unknown, picture.unknown) : unknown;
        if (picture.is_exact)
            break;
    }
    return unknown;
}

void second_looks_take(const Graph *graph, Picture first, ScanOptions options, GraphSink *sink)
{
    Doubt doubt = {observed_process, graph, NEW_ARRAY_IN(graph->arena, NodeId),
                   NEW_IN(graph->arena, uint8_t, graph->block_count + 1),
                   NEW_ARRAY_IN(graph->arena, Block)};

    doubt.process.each_block = each_candidate;
    doubt.process.block_holding = candidate_holding;
    doubt.process.each_root_area = each_root_and_block;
    doubt.process.describe_word = describe_word;
    for (NodeId node = 0; node < graph->block_count; node++) {
        if (leak_kind_is_lost(graph->kind[node]))
            array_add(doubt.candidates, &node);
    }
    if (!array_size(doubt.candidates))
        return;

    unsigned unknown = look_until_quiet(&doubt, first, options);

    if (unknown && array_size(doubt.candidates)) {
        allow_for_registers(&doubt, (ULong)unknown * KEPT_REGISTERS);
        if (unknown == ~0U)
            print(platform_log(), "Warning: the heap changes too fast to be sure of what is lost, "
                                  "so blocks are only called possibly lost.\n");
        else
            print(platform_log(),
                  "Warning: %u thread%s could not be stopped without harm. A block may be in a "
                  "register, so a stack that has lost at most %u is only called possibly lost.\n",
                  unknown, plural(unknown), unknown * KEPT_REGISTERS);
    }
    send_held(&doubt, sink);
}

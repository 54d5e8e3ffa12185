#include "walk/graph.h"

#include "walk/interior.h"
#include "walk/kinds.h"
#include "walk/object_file.h"
#include "walk/progress.h"

typedef struct {
    Graph *graph;
    const RootArea *area; /* While roots are being scanned. */
    ObjectFile file;
    XArray *first_root_edges;
} Scan;

static void add_edge(Graph *graph, NodeId target, Addr pointer)
{
    const WalkBlock *block = &graph->blocks.at[target];
    Bool firm = pointer == block->start || block->is_collectable ||
                interior_pointer_holds(pointer, block->start, block_size(block), graph->heuristics);
    UInt index = table_append(&graph->edges, sizeof(Edge));

    *TABLE_AT(Edge, graph->edges, index) = firm ? target : target | EDGE_LOOSE;
}

static void scan_block_words(const Addr *words, SizeT count, void *data)
{
    Graph *graph = data;

    for (SizeT i = 0; i < count; i++) {
        NodeId target = blocks_find(&graph->blocks, words[i]);

        if (target != NO_NODE)
            add_edge(graph, target, words[i]);
    }
}

/* In a large heap each lookup misses the cache, so start those of a later block now. */
static void look_ahead(const Blocks *blocks, NodeId node, Addr safe_end)
{
    enum { DISTANCE = 12, WORDS = 4 };
    const WalkBlock *later = &blocks->at[MIN(node + DISTANCE, blocks->count - 1)];

    if (later->start + WORDS * sizeof(Addr) > safe_end || !VG_IS_WORD_ALIGNED(later->start))
        return;
    for (UInt i = 0; i < MIN(WORDS, later->size / sizeof(Addr)); i++) {
        NodeId guess = blocks_guess(blocks, ((const Addr *)later->start)[i]);

        if (guess != NO_NODE)
            __builtin_prefetch(&blocks->at[guess]);
    }
}

/* Nearly all blocks lie in a few large segments of our own, and need no check each. */
static void scan_blocks(Graph *graph)
{
    Addr safe_end = 0;

    for (NodeId node = 0; node < graph->blocks.count; node++) {
        const WalkBlock *block = &graph->blocks.at[node];
        SizeT size = block->holds_no_pointers ? 0 : block_size(block);

        progress("scanning blocks", node, graph->blocks.count);
        graph->first_edge[node] = graph->edges.count;
        if (block->start >= safe_end) {
            const NSegment *segment = VG_(am_find_nsegment)(block->start);

            safe_end = segment && segment->kind == SkAnonC && segment->hasR ? segment->end + 1 : 0;
        }
        look_ahead(&graph->blocks, node, safe_end);
        if (block->start + size <= safe_end && VG_IS_WORD_ALIGNED(block->start))
            scan_block_words((const Addr *)block->start, size / sizeof(Addr), graph);
        else
            memory_each_word(block->start, block->start + size, scan_block_words, graph);
    }
}

static void scan_root_words(const Addr *words, SizeT count, void *data)
{
    const Scan *scan = data;
    Graph *graph = scan->graph;

    for (SizeT i = 0; i < count; i++) {
        NodeId target = blocks_find(&graph->blocks, words[i]);

        if (target == NO_NODE || object_file_has_word(scan->file, &words[i]))
            continue;
        Root root = root_of_word(scan->area, (Addr)&words[i]);
        Word roots = array_size(graph->roots);
        if (!roots || !roots_are_one(&root, ARRAY_AT(Root, graph->roots, roots - 1))) {
            VG_(addToXA)(graph->roots, &root);
            VG_(addToXA)(scan->first_root_edges, &graph->edges.count);
        }
        add_edge(graph, target, words[i]);
        UInt index = table_append(&graph->root_words, sizeof(Pointer));
        *TABLE_AT(Pointer, graph->root_words, index) =
            (Pointer){root.kind == ROOT_REGISTERS ? 0 : (Addr)&words[i], words[i]};
    }
}

/* Blocks of a foreign heap can lie in root memory, and are no roots themselves. */
static void scan_area(const RootArea *area, Addr start, Addr end, void *data)
{
    Scan *scan = data;
    const Blocks *blocks = &scan->graph->blocks;

    scan->area = area;
    scan->file = object_file_open(start);
    if (area->root.kind == ROOT_REGISTERS) {
        scan_root_words((const Addr *)start, (end - start) / sizeof(Addr), scan);
        return;
    }
    for (NodeId node = blocks_first_above(blocks, start);
         node < blocks->count && blocks->at[node].start < end; node++) {
        memory_each_word(start, blocks->at[node].start, scan_root_words, scan);
        start = blocks->at[node].start + block_size(&blocks->at[node]);
    }
    memory_each_word(start, end, scan_root_words, scan);
    object_file_close(scan->file);
}

static void scan_roots(Graph *graph)
{
    Scan scan = {.graph = graph, .first_root_edges = NEW_ARRAY(UInt)};

    if (graph->blocks.count)
        roots_each_area(scan_area, &scan);
    VG_(addToXA)(scan.first_root_edges, &graph->edges.count);
    graph->node_count = graph->blocks.count + array_size(graph->roots);
    UInt *of_blocks = graph->first_edge;
    graph->first_edge = NEW_ZEROED(UInt, graph->node_count + 1);
    VG_(memcpy)(graph->first_edge, of_blocks, graph->blocks.count * sizeof(UInt));
    VG_(free)(of_blocks);
    VG_(memcpy)(graph->first_edge + graph->blocks.count, VG_(indexXA)(scan.first_root_edges, 0),
                array_size(scan.first_root_edges) * sizeof(UInt));
    VG_(deleteXA)(scan.first_root_edges);
}

Graph graph_build(UInt heuristics, Printer progress_printer)
{
    progress_start(progress_printer);
    Graph graph = {.blocks = blocks_collect(), .roots = NEW_ARRAY(Root), .heuristics = heuristics};

    graph.first_edge = NEW_ZEROED(UInt, graph.blocks.count);
    scan_blocks(&graph);
    scan_roots(&graph);
    kinds_assign(&graph);
    return graph;
}

void graph_destroy(Graph *graph)
{
    blocks_destroy(&graph->blocks);
    VG_(deleteXA)(graph->roots);
    table_destroy(&graph->root_words);
    table_destroy(&graph->edges);
    VG_(free)(graph->first_edge);
    VG_(free)(graph->kind);
    VG_(free)(graph->holder);
}

NodeId *graph_chain_tops(const Graph *graph)
{
    UInt count = graph->blocks.count;
    NodeId *tops = VG_(memset)(NEW_ZEROED(NodeId, count), 0xff, count * sizeof(NodeId));

    for (NodeId block = 0; block < count; block++) {
        NodeId known = block;

        while (known < count && tops[known] == NO_NODE && graph->holder[known] != NO_NODE)
            known = graph->holder[known];
        NodeId top = known < count && tops[known] != NO_NODE ? tops[known] : known;
        for (NodeId at = block; at < count && tops[at] == NO_NODE; at = graph->holder[at])
            tops[at] = top;
    }
    return tops;
}

typedef struct {
    const Blocks *blocks;
    NodeId target;
    XArray *pointers;
} PointerSearch;

static void find_pointers(const Addr *words, SizeT count, void *data)
{
    const PointerSearch *search = data;

    for (SizeT i = 0; i < count; i++) {
        if (blocks_find(search->blocks, words[i]) == search->target)
            VG_(addToXA)(search->pointers, &(Pointer){(Addr)&words[i], words[i]});
    }
}

XArray *graph_pointers_between(const Graph *graph, NodeId from, NodeId to)
{
    PointerSearch search = {&graph->blocks, to, NEW_ARRAY(Pointer)};
    UInt first_root_edge = graph->first_edge[graph->blocks.count];

    if (from < graph->blocks.count) {
        Addr start = graph->blocks.at[from].start;

        memory_each_word(start, start + graph_size(graph, from), find_pointers, &search);
        return search.pointers;
    }
    for (UInt i = graph->first_edge[from]; i < graph->first_edge[from + 1]; i++) {
        if (EDGE_TARGET(graph_edge(graph, i)) == to)
            VG_(addToXA)(search.pointers,
                         TABLE_AT(Pointer, graph->root_words, i - first_root_edge));
    }
    return search.pointers;
}

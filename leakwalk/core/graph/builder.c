#include "core/graph/builder.h"

#include "core/graph/kinds.h"
#include "core/graph/unheld_references.h"

typedef struct {
    HashNode node;
    Origin origin;
    unsigned id;
} KnownOrigin;

static bool known_origins_differ(const void *first, const void *second)
{
    return origins_differ(&((const KnownOrigin *)first)->origin,
                          &((const KnownOrigin *)second)->origin);
}

static unsigned origin_id(GraphBuilder *builder, const Origin *origin)
{
    Table *origins = &builder->graph->origins;
    unsigned *recent =
        &builder->recent_origins[origin->context % COUNT_OF(builder->recent_origins)];

    if (*recent < origins->count && !origins_differ(TABLE_AT(Origin, *origins, *recent), origin))
        return *recent;
    KnownOrigin wanted = {{origin->context + 31 * (uintptr_t)origin->class + origin->huge_size},
                          *origin,
                          origins->count};
    *recent = HASH_NODE_LIKE(KnownOrigin, builder->origins, wanted, known_origins_differ)->id;
    *TABLE_REACH(Origin, *origins, *recent) = *origin;
    return *recent;
}

static void start(GraphSink *sink, unsigned block_count, unsigned word_bytes)
{
    Graph *graph = ((GraphBuilder *)sink)->graph;

    graph->word_bytes = word_bytes;
    graph->node_count = graph->block_count = block_count;
    graph->blocks = NEW_IN(graph->arena, GraphBlock, block_count);
    graph->first_edge = NEW_IN(graph->arena, unsigned, block_count);
}

static void add_block(GraphSink *sink, const BlockFacts *block)
{
    GraphBuilder *builder = (GraphBuilder *)sink;
    Graph *graph = builder->graph;
    Origin origin = block->origin;

    origin.huge_size = block->size >= UINT32_MAX ? block->size : 0;
    if (block->epoch) {
        graph->epochs = graph->epochs ?: NEW_IN(graph->arena, Epoch, graph->block_count);
        graph->epochs[builder->next_block] = block->epoch;
    }
    graph->first_edge[builder->next_block] = graph->edges.count;
    graph->blocks[builder->next_block++] =
        (GraphBlock){block->start, MIN(block->size, UINT32_MAX), origin_id(builder, &origin)};
}

static void add_root(GraphSink *sink, const Root *root)
{
    GraphBuilder *builder = (GraphBuilder *)sink;
    Graph *graph = builder->graph;

    TABLE_ADD(unsigned, builder->first_root_edges, graph->edges.count);
    TABLE_ADD(Root, graph->roots, *root);
    graph->node_count++;
}

static void add_pointer(GraphSink *sink, const Pointer *pointer)
{
    GraphBuilder *builder = (GraphBuilder *)sink;
    Graph *graph = builder->graph;
    unsigned edge = graph->edges.count;

    if (pointer->inside)
        *TABLE_REACH(uint32_t, graph->insides, edge) = (uint32_t)pointer->inside;
    if (UNLIKELY((ULong)pointer->inside >> 32))
        *TABLE_REACH(uint32_t, graph->far_insides, edge) = (ULong)pointer->inside >> 32;
    if (pointer->stored_in)
        *TABLE_REACH(ContextId, graph->stores, edge) = pointer->stored_in;
    TABLE_ADD(Edge, graph->edges, pointer->target | (pointer->is_firm ? 0 : EDGE_LOOSE));
    if (graph->roots.count) {
        TABLE_ADD(RootWord, graph->root_words, ((RootWord){pointer->address, pointer->variable}));
        return;
    }
    ULong word = (pointer->address - graph->blocks[builder->next_block - 1].start) >>
                 __builtin_ctz(graph->word_bytes);
    if (word > UINT32_MAX)
        platform_abandon_walk("a block has pointers beyond its first 32 GiB");
    if (pointer->variable)
        *TABLE_REACH(const char *, graph->names, edge) = pointer->variable;
    TABLE_ADD(uint32_t, graph->block_words, word);
}

static void add_note(GraphSink *sink, const Note *note)
{
    GraphBuilder *builder = (GraphBuilder *)sink;

    TABLE_ADD(BlockNote, builder->graph->notes, ((BlockNote){builder->next_block - 1, *note}));
}

GraphBuilder graph_builder(Arena *arena)
{
    Graph *graph = NEW_IN(arena, Graph, 1);
    Table empty = {.arena = arena};

    graph->arena = arena;
    graph->cycle_losses = NEW_IN(arena, HashTable, 1);
    graph->origins = graph->roots = graph->edges = graph->notes = graph->names = empty;
    graph->block_words = graph->root_words = graph->stores = empty;
    graph->insides = graph->far_insides = empty;
    return (GraphBuilder){{start, add_block, add_root, add_pointer, add_note},
                          graph,
                          .first_root_edges = empty,
                          .origins.arena = arena};
}

Graph *graph_finish(GraphBuilder *builder)
{
    Graph *graph = builder->graph;

    graph->first_edge =
        arena_resize(graph->arena, graph->first_edge, graph->node_count + 1, sizeof(unsigned));
    for (unsigned root = 0; root < graph->roots.count; root++)
        graph->first_edge[graph->block_count + root] =
            *TABLE_AT(unsigned, builder->first_root_edges, root);
    graph->first_edge[graph->node_count] = graph->edges.count;
    table_destroy(&builder->first_root_edges);
    hash_destroy(&builder->origins);
    kinds_assign(graph);
    unheld_references_find(graph);
    return graph;
}

void graph_add_doubt(Graph *graph, const Root *root, const Array *blocks)
{
    TABLE_ADD(Root, graph->roots, *root);
    for (size_t i = 0; i < array_size(blocks); i++) {
        TABLE_ADD(Edge, graph->edges, *ARRAY_AT(NodeId, blocks, i) | EDGE_LOOSE);
        table_append(&graph->root_words, sizeof(RootWord));
    }
    graph->first_edge =
        arena_resize(graph->arena, graph->first_edge, ++graph->node_count + 1, sizeof(unsigned));
    graph->first_edge[graph->node_count] = graph->edges.count;
    arena_free(graph->arena, graph->kind);
    arena_free(graph->arena, graph->firm_kind);
    arena_free(graph->arena, graph->holder);
    arena_free(graph->arena, graph->sure_edges);
    graph->firm_kind = graph->sure_edges = NULL;
    kinds_assign(graph);
}

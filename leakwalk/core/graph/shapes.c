#include "core/graph/shapes.h"

#include "core/base/progress.h"
#include "core/base/text.h"

const char *shape_name(Shape shape)
{
    static const char *const names[SHAPES] = {"",
                                              "std::map node",
                                              "std::list node",
                                              "std::unordered_map node",
                                              "std::unordered_map buckets",
                                              "std::vector storage"};

    return text_intern(names[shape]);
}

/* The block to whose start one of a block's first words points, or NO_NODE. */
static NodeId target_of_word(const Graph *graph, NodeId block, unsigned word)
{
    for (unsigned edge = graph->first_edge[block]; edge < graph->first_edge[block + 1]; edge++) {
        unsigned place = *TABLE_AT(uint32_t, graph->block_words, edge);

        if (place >= word)
            return place == word && !(graph_edge(graph, edge) & EDGE_LOOSE)
                       ? graph_edge(graph, edge)
                       : NO_NODE;
    }
    return NO_NODE;
}

/* A tree's node has a colour, its parent and two children. A list's has the next and the previous.
 */
static void find_linked_nodes(const Graph *graph, NodeId block, uint8_t *shapes)
{
    NodeId second = target_of_word(graph, block, 1);

    if (second == NO_NODE || second == block)
        return;

    NodeId first_of_second = target_of_word(graph, second, 0);

    if (first_of_second == block)
        shapes[block] = shapes[second] = SHAPE_LIST_NODE;
    else if (first_of_second == NO_NODE && target_of_word(graph, block, 0) == NO_NODE &&
             (target_of_word(graph, second, 2) == block ||
              target_of_word(graph, second, 3) == block))
        shapes[block] = shapes[second] = SHAPE_TREE_NODE;
}

static bool are_alike(const Graph *graph, NodeId one, NodeId other)
{
    return MAX(graph_size(graph, one), graph_size(graph, other)) -
               MIN(graph_size(graph, one), graph_size(graph, other)) <=
           2 * graph->word_bytes;
}

/* A table has its buckets, their number, and the first of one list of all its nodes. Each bucket
 * points at a node, but for one that points back at the table. */
static bool is_hash_table(const Graph *graph, NodeId buckets, NodeId first)
{
    enum { FEWEST = 4, CHECKED = 16 };
    unsigned start = graph->first_edge[buckets];
    unsigned count = MIN(graph->first_edge[buckets + 1] - start, CHECKED);
    unsigned nodes = 0;

    for (unsigned edge = start; count >= FEWEST && edge < start + count; edge++) {
        NodeId node = EDGE_TARGET(graph_edge(graph, edge));
        NodeId next = target_of_word(graph, node, 0);

        nodes += next != NO_NODE && are_alike(graph, node, first) && are_alike(graph, next, first);
    }
    return count >= FEWEST && nodes + 1 >= count;
}

/* A vector has its start, its end and the end of its room, which may be just past the block. A
 * stream has more pointers into its buffer. */
static bool is_vector(const Graph *graph, NodeId holder, unsigned start)
{
    NodeId block = graph_edge(graph, start);
    Addr address = graph_word_address(graph, holder, start);
    unsigned first = MAX(start, graph->first_edge[holder] + 1) - 1;

    for (unsigned edge = first; edge < MIN(start + 4, graph->first_edge[holder + 1]); edge++) {
        if (EDGE_TARGET(graph_edge(graph, edge)) == block &&
            graph_word_address(graph, holder, edge) - address > 2 * graph->word_bytes)
            return false;
    }
    return true;
}

static void find_containers(const Graph *graph, NodeId holder, uint8_t *shapes)
{
    const Addr word = graph->word_bytes;

    for (unsigned edge = graph->first_edge[holder]; edge + 1 < graph->first_edge[holder + 1];
         edge++) {
        Edge one = graph_edge(graph, edge);
        Edge next = graph_edge(graph, edge + 1);

        if (one & EDGE_LOOSE)
            continue;

        Addr gap =
            graph_word_address(graph, holder, edge + 1) - graph_word_address(graph, holder, edge);

        if (next == (one | EDGE_LOOSE) && gap == word && is_vector(graph, holder, edge)) {
            shapes[one] = SHAPE_VECTOR;
        } else if (gap == 2 * word && !(next & EDGE_LOOSE) && !shapes[one] &&
                   graph_size(graph, one) > graph_size(graph, next) &&
                   is_hash_table(graph, one, next)) {
            shapes[one] = SHAPE_BUCKETS;
            for (NodeId node = next; node != NO_NODE && shapes[node] != SHAPE_HASH_NODE;
                 node = target_of_word(graph, node, 0))
                shapes[node] = SHAPE_HASH_NODE;
        }
    }
}

uint8_t *shapes_find(const Graph *graph)
{
    uint8_t *shapes = NEW_IN(graph->arena, uint8_t, graph->block_count);

    for (NodeId node = 0; node < graph->node_count; node++) {
        progress("finding containers", node, graph->node_count);
        if (node < graph->block_count && !graph_origin(graph, node)->class)
            find_linked_nodes(graph, node, shapes);
        find_containers(graph, node, shapes);
    }
    return shapes;
}

/* Each early epoch has a range of ids to itself, and the later ones share the upper half. Within a
 * range ids follow addresses, so that neighbours never collide as they would under a hash. */
#include "report/commands/v8_ids.h"

#include "core/base/progress.h"
#include "report/host/host.h"

enum { EARLY_EPOCHS = 16, EARLY_RANGE = 1 << 27 };
#define LATE_START ((uint32_t)EARLY_EPOCHS * EARLY_RANGE)

/* Multiples of the golden ratio, modulo 1, keep as far from each other as any can. */
static uint32_t spread(ULong number, uint32_t range)
{
    return (uint32_t)((number * 0x9E3779B97F4A7C15ULL >> 32) * range >> 32);
}

/* Roots go with epoch 0. */
static Epoch epoch_of_node(const Graph *graph, NodeId node)
{
    return node < graph->block_count ? graph_epoch(graph, node) : 0;
}

static Addr address_of_node(const Graph *graph, NodeId node)
{
    return node < graph->block_count ? graph->blocks[node].start : graph_root(graph, node)->address;
}

/* The lowest ids of each range, and the highest of all, are left for boundaries. */
static uint32_t id_at(const Graph *graph, NodeId node, ULong shift)
{
    Epoch epoch = epoch_of_node(graph, node);
    bool is_early = epoch < EARLY_EPOCHS;
    uint32_t start = (is_early ? epoch * EARLY_RANGE : LATE_START) + V8_RESERVED_IDS;
    uint32_t range = (is_early ? EARLY_RANGE : UINT32_MAX - LATE_START) - V8_RESERVED_IDS;
    Addr address = address_of_node(graph, node);
    unsigned alignment = 2 * graph->word_bytes; /* Of malloc. A pool's blocks can be closer. */
    ULong place =
        address / alignment + spread(epoch * (ULong)alignment + address % alignment, range);

    return start + (uint32_t)((place + shift) % range);
}

/* `owners` gives the node that has an id, plus one. */
static NodeId owner_of(GHashTable *owners, uint32_t id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(owners, GUINT_TO_POINTER(id))) - 1;
}

static void give(GHashTable *owners, uint32_t id, NodeId node)
{
    g_hash_table_insert(owners, GUINT_TO_POINTER(id), GUINT_TO_POINTER(node + 1));
}

/* Registers have no address, so only their thread tells them apart. */
static uint32_t free_id(const Graph *graph, GHashTable *owners, NodeId node)
{
    const Root *root = graph_root(graph, node);
    ULong seed = address_of_node(graph, node) + (root ? root->thread : epoch_of_node(graph, node));

    for (;; seed++) {
        uint32_t id = id_at(graph, node, spread(seed * seed, UINT32_MAX));

        if (owner_of(owners, id) == NO_NODE)
            return id;
    }
}

V8Ids v8_ids_assign(const Graph *graph)
{
    V8Ids ids = {.of_node = NEW_IN(graph->arena, uint32_t, graph->node_count)};
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    Epoch latest = 0;

    for (NodeId block = 0; block < graph->block_count; block++) {
        uint32_t id = ids.of_node[block] = id_at(graph, block, 0);
        NodeId rival = owner_of(owners, id);

        progress("giving ids", block, graph->block_count);
        if (rival == NO_NODE || graph_epoch(graph, block) < graph_epoch(graph, rival))
            give(owners, id, block);
        latest = MAX(latest, graph_epoch(graph, block));
    }
    for (NodeId node = 0; node < graph->node_count; node++) {
        if (owner_of(owners, ids.of_node[node]) != node) {
            ids.of_node[node] = free_id(graph, owners, node);
            give(owners, ids.of_node[node], node);
            ids.displaced_blocks += node < graph->block_count;
        }
    }
    ids.boundary = latest < EARLY_EPOCHS ? (latest + 1) * EARLY_RANGE + 1 : UINT32_MAX;
    return ids;
}

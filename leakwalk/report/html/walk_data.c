#include "report/html/walk_data.h"

#include "report/html/chain_data.h"

typedef struct {
    HashNode node;
    unsigned stack, holder, chain;
    LeakKind kind;
    Long bytes, blocks;
} Lot;

static bool lots_differ(const void *first, const void *second)
{
    const Lot *one = first;
    const Lot *other = second;

    return one->stack != other->stack || one->holder != other->holder ||
           one->chain != other->chain || one->kind != other->kind;
}

static void add_to_lot(HashTable *lots, Lot like, Long bytes, Long blocks)
{
    like.node.key = ((uintptr_t)like.holder * 1000003 + like.stack) * 31 + like.chain;
    Lot *lot = HASH_NODE_LIKE(Lot, *lots, like, lots_differ);

    lot->bytes += bytes;
    lot->blocks += blocks;
}

static void add_graph(json_object *walk, HashTable *lots, StackTable *stacks, HolderTree *holders,
                      const Graph *graph)
{
    const unsigned *chain_of = chain_data_add(walk, &stacks->frames, graph);
    const unsigned *holder_of = holder_tree_add(holders, graph);

    for (NodeId block = 0; block < graph->block_count; block++) {
        if (!graph_origin(graph, block)->is_ignored)
            add_to_lot(lots,
                       (Lot){.stack = stack_number(stacks, graph_context(graph, block)),
                             .holder = holder_of[block],
                             .chain = chain_of[block],
                             .kind = graph->kind[block]},
                       (Long)graph_size(graph, block), 1);
    }
}

/* With no graph, only the blocks on the saved chains are known, and all hang from the top. */
static void add_saved_chains(json_object *walk, HashTable *lots, StackTable *stacks,
                             const Array *chains)
{
    chain_data_add_saved(walk, &stacks->frames, chains);
    for (unsigned number = 0; number < array_size(chains); number++) {
        const Chain *chain = ARRAY_AT(Chain, chains, number);

        for (size_t i = 0; i < array_size(chain->held.usage); i++) {
            const Share *share = ARRAY_AT(Share, chain->held.usage, i);

            add_to_lot(lots,
                       (Lot){.stack = stack_number(stacks, share->context),
                             .chain = number,
                             .kind = chain->kind},
                       share->bytes, share->blocks);
        }
    }
}

static void add_columns(json_object *object, const HashTable *lots)
{
    Column *stacks = column_in(object, "stacks");
    Column *holders = column_in(object, "holders");
    Column *chains = column_in(object, "chains");
    Column *kinds = column_in(object, "kinds");
    Column *bytes = column_in(object, "bytes");
    Column *blocks = column_in(object, "blocks");

    for (unsigned i = 0; i < lots->count; i++) {
        const Lot *lot = HASH_AT(Lot, *lots, i);

        column_add(stacks, lot->stack);
        column_add(holders, lot->holder);
        column_add(chains, lot->chain == NO_CHAIN ? -1 : (Long)lot->chain);
        column_add(kinds, lot->kind);
        column_add(bytes, lot->bytes);
        column_add(blocks, lot->blocks);
    }
}

void walk_data_add(json_object *run, StackTable *stacks, HolderTree *holders, Input *input)
{
    const WalkNote *note = &input->file.profile.walk;
    g_auto(HashTable) lots = {0};

    if (!input->file.graph_data && !input->file.chains) {
        json_set_text(run, "whyNoWalk", note->failure);
        return;
    }
    json_object *walk = json_add_object(run, "walk");
    json_set_text(walk, "moment", note->moment);
    json_set_number(walk, "heapBytes", (Long)note->heap_bytes);
    json_set_number(walk, "time", (Long)note->time);
    json_set_flag(walk, "hasGraph", !input->file.chains);
    if (input->file.chains)
        add_saved_chains(walk, &lots, stacks, input_chains(input));
    else
        add_graph(walk, &lots, stacks, holders, input_graph(input));
    add_columns(json_add_object(walk, "lots"), &lots);
}

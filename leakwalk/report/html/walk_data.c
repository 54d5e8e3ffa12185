#include "report/html/walk_data.h"

#include "core/graph/clue_tally.h"
#include "core/graph/typing.h"
#include "report/html/chain_data.h"

/* As the page's data.ts describes them. */
enum { STACK, HOLDER, ROOT, CHAIN, CYCLE, KIND, TYPE, STORE, USE, KEYS };
static const char *const key_names[KEYS] = {"stacks", "holders", "roots",  "chains", "cycles",
                                            "kinds",  "types",   "stores", "uses"};

typedef struct {
    HashNode node;
    unsigned keys[KEYS];
    Long bytes, blocks;
    ClueTally clues;
} Lot;

static bool lots_differ(const void *first, const void *second)
{
    return memcmp(((const Lot *)first)->keys, ((const Lot *)second)->keys,
                  KEYS * sizeof(unsigned)) != 0;
}

static Lot *add_to_lot(HashTable *lots, Lot like, Long bytes, Long blocks)
{
    for (unsigned key = 0; key < KEYS; key++)
        like.node.key = like.node.key * 1000003 + like.keys[key];
    Lot *lot = HASH_NODE_LIKE(Lot, *lots, like, lots_differ);

    lot->bytes += bytes;
    lot->blocks += blocks;
    return lot;
}

/* As `idle` has it. */
static UseKind use_of(const Graph *graph, NodeId block)
{
    const Note *note;

    for (unsigned i = graph_first_note(graph, block); (note = graph_note(graph, block, i)); i++) {
        if (note->kind == NOTE_USE && graph->kind[block] != LEAK_GARBAGE)
            return block_use_unpack(note->amount).kind;
    }
    return USE_BUSY;
}

static void add_graph(json_object *walk, HashTable *lots, PageTables *tables, const Graph *graph)
{
    ChainsOfBlocks chains = chain_data_add(walk, &tables->clues, graph);
    const unsigned *holder_of = holder_tree_add(&tables->holders, graph);
    const unsigned *root_of = holder_tree_add_roots(&tables->holders, graph);

    for (NodeId block = 0; block < graph->block_count; block++) {
        if (graph_origin(graph, block)->is_ignored)
            continue;
        ContextId store = chains.store_of ? chains.store_of[block] : CONTEXT_UNKNOWN;
        Lot like = {.keys = {[STACK] = stack_number(&tables->stacks, graph_context(graph, block)),
                             [HOLDER] = holder_of[block],
                             [ROOT] = root_of[block],
                             [CHAIN] = chains.chain_of[block] + 1,
                             [CYCLE] = chains.cycle_of ? chains.cycle_of[block] : 0,
                             [KIND] = graph->kind[block],
                             [TYPE] = type_number(&tables->holders, graph_type_label(graph, block)),
                             [STORE] = store ? place_of_store(&tables->stacks.frames, store) : 0,
                             [USE] = use_of(graph, block)},
                    .clues = clue_tally(graph)};
        Lot *lot = add_to_lot(lots, like, (Long)graph_size(graph, block), 1);

        if (graph->notes.count)
            clue_tally_add(&lot->clues, block);
    }
}

/* With no graph, only the blocks on the saved chains are known, and all hang from the top. */
static void add_saved_chains(json_object *walk, HashTable *lots, PageTables *tables,
                             const Array *chains)
{
    chain_data_add_saved(walk, &tables->clues, chains);
    for (unsigned number = 0; number < array_size(chains); number++) {
        const Chain *chain = ARRAY_AT(Chain, chains, number);

        for (size_t i = 0; i < array_size(chain->held.usage); i++) {
            const Share *share = ARRAY_AT(Share, chain->held.usage, i);

            add_to_lot(lots,
                       (Lot){.keys = {[STACK] = stack_number(&tables->stacks, share->context),
                                      [CHAIN] = number + 1,
                                      [KIND] = chain->kind}},
                       share->bytes, share->blocks);
        }
    }
}

static void add_columns(json_object *object, const HashTable *lots)
{
    Column *bytes = column_in(object, "bytes");
    Column *blocks = column_in(object, "blocks");
    Column *keys[KEYS];

    for (unsigned key = 0; key < KEYS; key++)
        keys[key] = column_in(object, key_names[key]);
    for (unsigned i = 0; i < lots->count; i++) {
        const Lot *lot = HASH_AT(Lot, *lots, i);

        column_add(bytes, lot->bytes);
        column_add(blocks, lot->blocks);
        for (unsigned key = 0; key < KEYS; key++)
            column_add(keys[key], lot->keys[key]);
    }
}

static void add_clues(json_object *object, const HashTable *lots, ClueTable *table)
{
    Column *numbers = column_in(object, "lots");
    Column *clues = column_in(object, "clues");
    Column *counts = column_in(object, "counts");

    for (unsigned i = 0; i < lots->count; i++) {
        ClueTally *tally = &HASH_AT(Lot, *lots, i)->clues;
        g_autoptr(Array) found = tally->stacks.count ? clue_tally_finish(tally, NULL) : NULL;

        for (size_t at = 0; at < array_size(found); at++) {
            column_add(numbers, i);
            column_add(clues, clue_number(table, array_at(found, at)));
            column_add(counts, (Long)ARRAY_AT(Clue, found, at)->count);
        }
    }
}

void walk_data_add(json_object *run, PageTables *tables, Input *input)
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
        add_saved_chains(walk, &lots, tables, input_chains(input));
    else
        add_graph(walk, &lots, tables, input_graph(input));
    add_columns(json_add_object(walk, "lots"), &lots);
    add_clues(json_add_object(walk, "clues"), &lots, &tables->clues);
}

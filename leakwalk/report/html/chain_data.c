#include "report/html/chain_data.h"

#include "core/answers/chain_text.h"
#include "core/answers/choices.h"
#include "core/answers/clues.h"
#include "core/blame/labels.h"
#include "core/graph/chains.h"
#include "core/graph/cycles.h"
#include "core/graph/sums.h"
#include "core/model/pools.h"
#include "core/model/python_classes.h"

enum { MOST_CYCLE_SHAPES = 1000 };

/* Each chain costs a pass over its line's blocks and their holders. */
enum { MOST_LINES = 1000, LARGE_LINES = 30, CHAINS_OF_A_LARGE_LINE = 20, CHAINS_OF_A_LINE = 3 };

const char *fields_label(const FieldSet *set)
{
    const char *label = NULL;

    for (unsigned i = 0; i < set->count; i++) {
        const char *name = field_short_name(set->fields[i]);

        if (!*name)
            return NULL;
        label = label ? text_format("%s or %s", label, name) : name;
    }
    return label;
}

static void add_link(json_object *links, FrameTable *frames, const ChainLink *link)
{
    g_autoptr(Array) lines = ranking_of(link->usage);
    json_object *object = json_append_object(links);
    bool is_pythons = python_class_name(link->class); /* Whose layout no script knows. */
    const char *offset = link->has_offset && !is_pythons ? text_format("+%zu", link->offset) : NULL;

    json_set_text(object, "amount", chain_link_amount(link).text);
    json_set_text(object, "type",
                  link->type.label
                      ?: link->class ? label_class(link->class)
                                     : NULL);
    json_set_number(object, "site",
                    site_of_context(frames, ARRAY_AT(Rank, lines, 0)->largest.context));
    json_set_number(object, "otherSites", (Long)array_size(lines) - 1);
    json_set_text(object, "onward", fields_label(&link->onward) ?: offset);
    json_set_text(object, "between", fields_label(&link->between));
    json_set_text(object, "storedIn", clues_stored_in(link->stores));
    json_set_flag(object, "isAside", link->is_aside);
    json_set_flag(object, "isHeldInside",
                  link->is_held_inside && !link->type.is_inside && !is_pythons);
    for (size_t i = 0; i < array_size(link->stores); i++)
        place_of_store(frames, ARRAY_AT(Share, link->stores, i)->context);
}

/* The nodes of a list hold each other, so all but the last are also the link before them. */
static bool is_the_held_again(const ChainLink *link, const ChainLink *held)
{
    ContextId context = ARRAY_AT(Share, held->usage, 0)->context;

    for (size_t i = 0; i < array_size(link->usage); i++) {
        ContextId other = ARRAY_AT(Share, link->usage, i)->context;

        if (view_allocating_call(other) != view_allocating_call(context) ||
            ranking_label(other) != ranking_label(context))
            return false;
    }
    return !link->is_aside && link->type.label == held->type.label && link->class == held->class;
}

/* To a script, a dict's table or an instance's attributes are the object itself. So the object's
 * link leads on by the part's name. Gives whether it was such a part. */
static bool join_to_object(json_object *links, const ChainLink *link)
{
    size_t count = json_object_array_length(links);

    if (!count || !python_class_name(link->class) || !python_class_is_part(link->class))
        return false;
    while (count-- && !link->is_aside && link->onward.count) {
        json_object *above = json_object_array_get_idx(links, count);

        if (!json_object_get_boolean(json_object_object_get(above, "isAside"))) {
            json_set_text(above, "onward", fields_label(&link->onward));
            break;
        }
    }
    return true;
}

static void add_chain(json_object *chains, ClueTable *clues, const Chain *chain)
{
    json_object *object = json_append_object(chains);
    json_object *links = json_add_array(object, "links");
    ChainLink held = chain->held;
    bool has_held = false;

    json_set_text(object, "verdict", verdict_of_kind(chain->kind));
    json_set_flag(object, "isLost", leak_kind_is_lost(chain->kind));
    json_set_share(object, (Share){0, (Long)held.bytes, (Long)held.count});
    json_set_text(object, "root", chain->has_root ? chain_root_label(&chain->root) : NULL);
    json_set_text(object, "rootType", chain->root_container);
    for (size_t i = 0; i < array_size(chain->links); i++) {
        const ChainLink *link = ARRAY_AT(ChainLink, chain->links, i);

        if (!has_held && is_the_held_again(link, &held)) {
            has_held = true;
            held.between = link->onward;
            link = &held;
        }
        if (link == &held || !join_to_object(links, link))
            add_link(links, clues->frames, link);
    }
    if (!has_held)
        add_link(links, clues->frames, &held);
    clue_table_set(clues, object, chain->clues, clues_shown(chain->clues));
}

static void add_chains(json_object *walk, ClueTable *clues, const Array *chains)
{
    json_object *array = json_add_array(walk, "chains");

    for (size_t i = 0; i < array_size(chains); i++)
        add_chain(array, clues, ARRAY_AT(Chain, chains, i));
}

static void add_cycle(json_object *cycles, FrameTable *frames, const LostCycle *cycle)
{
    json_object *object = json_append_object(cycles);
    json_object *links = json_add_array(object, "links");

    json_set_share(object, cycle->hanging);
    json_set_number(object, "count", (Long)cycle->count);
    json_set_number(object, "more", (Long)cycle->more);
    for (size_t i = 0; i < array_size(cycle->links); i++)
        add_link(links, frames, ARRAY_AT(ChainLink, cycle->links, i));
}

typedef struct {
    HashNode node; /* Keyed by shape. */
    Array *heads;
    unsigned number;
} Shape;

static unsigned *add_cycles(json_object *rows, FrameTable *frames, Folding *folding)
{
    const Graph *graph = folding->graph;
    Cycles cycles = cycles_find(folding);
    g_auto(HashTable) shapes = {0};

    if (!cycles.tops)
        return NULL;
    unsigned *cycle_of = NEW_IN(graph->arena, unsigned, graph->block_count);

    for (NodeId head = 0; head < graph->block_count; head++) {
        uintptr_t key = graph->kind[head] == LEAK_DEFINITE ? cycles_shape_under(&cycles, head) : 0;

        if (!key || (shapes.count == MOST_CYCLE_SHAPES && !hash_find(&shapes, key)))
            continue;
        Shape *shape = HASH_NODE(Shape, shapes, key);

        shape->heads = shape->heads ?: NEW_ARRAY_IN(graph->arena, NodeId);
        cycle_of[head] = shape->number = shape->number ?: shapes.count;
        array_add(shape->heads, &head);
    }
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (cycles.tops[block] < graph->block_count)
            cycle_of[block] = cycle_of[cycles.tops[block]];
    }
    for (unsigned i = 0; i < shapes.count; i++)
        add_cycle(rows, frames,
                  array_at(cycles_under(&cycles, HASH_AT(Shape, shapes, i)->heads), 0));
    return cycle_of;
}

static ContextId *stores_of(const Graph *graph, const ChainFinder *finder)
{
    if (!graph->stores.count)
        return NULL;
    ContextId *store_of = NEW_IN(graph->arena, ContextId, graph->block_count);

    for (NodeId block = 0; block < graph->block_count; block++)
        store_of[block] = graph_stored_in(graph, finder->holding_edge[block]);
    return store_of;
}

void chain_data_add_saved(json_object *walk, ClueTable *clues, const Array *chains)
{
    add_chains(walk, clues, chains);
    json_add_array(walk, "cycles");
}

ChainsOfBlocks chain_data_add(json_object *walk, ClueTable *clues, const Graph *graph)
{
    g_autoptr(Array) usage = graph_usage(graph);
    const Array *lines = choose_lines(graph, usage, MOST_LINES, 0);
    Array *chains = NEW_ARRAY_IN(graph->arena, Chain);
    ChainFinder finder = chain_finder(graph);
    ChainsOfBlocks found = {
        NEW_UNSET(graph->arena, unsigned, graph->block_count),
        add_cycles(json_add_array(walk, "cycles"), clues->frames, &finder.folding),
        stores_of(graph, &finder)};

    for (size_t line = 0; line < array_size(lines); line++) {
        unsigned most = line < LARGE_LINES ? CHAINS_OF_A_LARGE_LINE : CHAINS_OF_A_LINE;

        chains_find(chains, &finder, *ARRAY_AT(Array *, lines, line),
                    (ChainStyle){most, .chain_of = found.chain_of});
    }
    chain_finder_destroy(&finder);
    add_chains(walk, clues, chains);
    return found;
}

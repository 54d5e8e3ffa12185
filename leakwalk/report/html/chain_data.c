#include "report/html/chain_data.h"

#include "core/answers/chain_text.h"
#include "core/answers/choices.h"
#include "core/answers/clues.h"
#include "core/blame/labels.h"
#include "core/graph/chains.h"
#include "core/graph/clue_tally.h"
#include "core/graph/cycles.h"
#include "core/graph/sums.h"
#include "core/model/pools.h"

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
    const char *offset = link->has_offset ? text_format("+%zu", link->offset) : NULL;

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
    json_set_flag(object, "isHeldInside", link->is_held_inside && !link->type.is_inside);
}

static json_object *add_links(json_object *object, FrameTable *frames, const Array *links)
{
    json_object *array = json_add_array(object, "links");

    for (size_t i = 0; i < array_size(links); i++)
        add_link(array, frames, ARRAY_AT(ChainLink, links, i));
    return array;
}

static void add_clues(json_object *object, const Array *clues)
{
    g_auto(Buffer) text = buffer_start();

    clues_print(&text.out, clues, "", 0);
    json_set_lines(object, "clues", buffer_text(&text));
}

static void add_site_clues(json_object *rows, const Graph *graph, const Array *blocks,
                           unsigned site)
{
    ClueTally tally = clue_tally(graph);

    for (size_t i = 0; i < array_size(blocks); i++)
        clue_tally_add(&tally, *ARRAY_AT(NodeId, blocks, i));
    const Array *clues = clue_tally_finish(&tally, graph->arena);
    if (!clues)
        return;
    json_object *row = json_append_object(rows);
    json_set_number(row, "site", site);
    add_clues(row, clues);
}

static void add_chain(json_object *chains, FrameTable *frames, const Chain *chain)
{
    json_object *object = json_append_object(chains);
    g_auto(Buffer) text = buffer_start();

    json_set_text(object, "verdict", verdict_of_kind(chain->kind));
    json_set_flag(object, "isLost", leak_kind_is_lost(chain->kind));
    json_set_number(object, "bytes", (Long)chain->held.bytes);
    json_set_text(object, "root", chain->has_root ? chain_root_label(&chain->root) : NULL);
    json_set_text(object, "rootType", chain->root_container);
    add_link(add_links(object, frames, chain->links), frames, &chain->held);
    add_clues(object, chain->clues);
    chain_print(&text.out, chain, NULL);
    json_set_lines(object, "text", buffer_text(&text));
}

/* `site` is one whose blocks hang on it. */
static void add_cycle(json_object *cycles, FrameTable *frames, const LostCycle *cycle,
                      unsigned site)
{
    json_object *object = json_append_object(cycles);
    g_autoptr(Array) alone = NEW_ARRAY(LostCycle);
    g_auto(Buffer) text = buffer_start();

    json_set_share(object, cycle->hanging);
    json_set_number(object, "count", (Long)cycle->count);
    json_set_number(object, "more", (Long)cycle->more);
    json_set_number(object, "site", site);
    add_links(object, frames, cycle->links);
    array_add(alone, cycle);
    cycles_print(&text.out, alone);
    json_set_lines(object, "text", buffer_text(&text));
}

static void add_chains(json_object *walk, FrameTable *frames, const Array *chains)
{
    json_object *array = json_add_array(walk, "chains");

    for (size_t i = 0; i < array_size(chains); i++)
        add_chain(array, frames, ARRAY_AT(Chain, chains, i));
}

void chain_data_add_saved(json_object *walk, FrameTable *frames, const Array *chains)
{
    add_chains(walk, frames, chains);
    json_add_array(walk, "cycles");
    json_add_array(walk, "clues");
}

unsigned *chain_data_add(json_object *walk, FrameTable *frames, const Graph *graph)
{
    g_autoptr(Array) usage = graph_usage(graph);
    const Array *lines = choose_lines(graph, usage, MOST_LINES, 0);
    Array *chains = NEW_ARRAY_IN(graph->arena, Chain);
    unsigned *chain_of = NEW_UNSET(graph->arena, unsigned, graph->block_count);
    ChainFinder finder = chain_finder(graph);
    Cycles cycles = cycles_find(&finder.folding);
    json_object *cycle_rows = json_add_array(walk, "cycles");
    json_object *clue_rows = json_add_array(walk, "clues");

    for (size_t line = 0; line < array_size(lines); line++) {
        const Array *blocks = *ARRAY_AT(Array *, lines, line);
        const Array *under = cycles_under(&cycles, blocks);
        unsigned site = site_of_context(frames, graph_context(graph, *ARRAY_AT(NodeId, blocks, 0)));
        unsigned most = line < LARGE_LINES ? CHAINS_OF_A_LARGE_LINE : CHAINS_OF_A_LINE;

        chains_find(chains, &finder, blocks, (ChainStyle){most, .chain_of = chain_of});
        for (size_t i = 0; i < array_size(under); i++)
            add_cycle(cycle_rows, frames, ARRAY_AT(LostCycle, under, i), site);
        add_site_clues(clue_rows, graph, blocks, site);
    }
    chain_finder_destroy(&finder);
    add_chains(walk, frames, chains);
    return chain_of;
}

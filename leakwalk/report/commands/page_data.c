#include "report/commands/page_data.h"

#include "core/answers/chain_text.h"
#include "core/answers/why.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/model/pools.h"

enum { SERIES_SHOWN = 9 };

/* A frame of the flame graph. The root is node 0, and a parent comes before its children. */
typedef struct {
    HashNode node;
    const char *label;
    unsigned parent, id;
} TreeNode;

typedef struct {
    json_object *labels, *node_parents, *node_labels;
    HashTable label_numbers, nodes;
    unsigned *node_of_context; /* 0 until it is known. */
    const char **site_of_context;
} Page;

static Long label_index(Page *page, const char *label)
{
    bool is_new;
    unsigned number = hash_number(&page->label_numbers, (uintptr_t)label, &is_new);

    if (is_new)
        json_object_array_add(page->labels, json_text(label));
    return number;
}

static bool nodes_differ(const void *first, const void *second)
{
    const TreeNode *one = first;
    const TreeNode *other = second;

    return one->parent != other->parent || one->label != other->label;
}

static unsigned child_node(Page *page, unsigned parent, const char *label)
{
    TreeNode wanted = {{.key = (uintptr_t)label * 31 + parent}, label, parent, page->nodes.count};
    unsigned id = HASH_NODE_LIKE(TreeNode, page->nodes, wanted, nodes_differ)->id;

    if (id != wanted.id)
        return id;
    json_append_number(page->node_parents, parent);
    json_append_number(page->node_labels, label_index(page, label));
    return id;
}

/* Callers are merged by function. The blamed frame is its line, as in the table. */
static unsigned node_of(Page *page, ContextId context)
{
    unsigned *node = &page->node_of_context[context];

    if (*node)
        return *node;
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    for (View view = view_outer(view_for_lists(context)); view_frame(view); view = view_outer(view))
        g_ptr_array_add(callers, view_frame(view));
    for (guint i = callers->len; i-- > 0;)
        *node = child_node(page, *node, label_function(callers->pdata[i]));
    return *node = child_node(page, *node, ranking_label(context));
}

static void add_measure(Page *page, json_object *measures, unsigned measure, const Array *usage)
{
    json_object *object = json_append_object(measures);

    json_set_text(object, "name", measure_names(measure).name);
    json_set_text(object, "meaning", measure_names(measure).meaning);
    json_object *nodes = json_add_array(object, "nodes");
    json_object *bytes = json_add_array(object, "bytes");
    json_object *blocks = json_add_array(object, "blocks");
    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        json_append_number(nodes, node_of(page, share->context));
        json_append_number(bytes, share->bytes);
        json_append_number(blocks, share->blocks);
    }
}

static Array *sites_at(Page *page, const Snapshot *snapshot)
{
    g_autoptr(Array) usage = usage_unpack(snapshot->usage);
    Ranking ranking = ranking_start();

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);
        const char **site = &page->site_of_context[share->context];

        ranking_add(&ranking, *site = *site ?: ranking_label(share->context), *share);
    }
    return ranking_finish(&ranking);
}

static Long bytes_of(const Array *ranks, const char *label)
{
    for (size_t i = 0; i < array_size(ranks); i++) {
        if (ARRAY_AT(Rank, ranks, i)->label == label)
            return ARRAY_AT(Rank, ranks, i)->bytes;
    }
    return 0;
}

static int largest_share_first(const void *first, const void *second)
{
    return THREE_WAY(((const Rank *)second)->largest.bytes, ((const Rank *)first)->largest.bytes);
}

/* The sites that are drawn apart are those that were ever largest. */
static void add_timeline(Page *page, json_object *data, const Array *snapshots)
{
    g_autoptr(GPtrArray) moments = g_ptr_array_new_with_free_func((GDestroyNotify)array_delete);
    json_object *times = json_add_array(data, "times");
    json_object *heap = json_add_array(data, "heap");
    json_object *series = json_add_array(data, "series");
    Ranking over_time = ranking_start();

    for (size_t i = 0; i < array_size(snapshots); i++) {
        const Snapshot *snapshot = ARRAY_AT(Snapshot, snapshots, i);

        if (snapshot->kind == SNAPSHOT_TOTALS)
            continue;
        Array *sites = sites_at(page, snapshot);
        g_ptr_array_add(moments, sites);
        json_append_number(times, (Long)snapshot->time);
        json_append_number(heap, (Long)snapshot->totals.heap);
        for (size_t site = 0; site < MIN(array_size(sites), SERIES_SHOWN); site++) {
            const Rank *rank = ARRAY_AT(Rank, sites, site);

            ranking_add(&over_time, rank->label, (Share){.bytes = rank->bytes});
        }
    }
    g_autoptr(Array) shown = ranking_finish(&over_time);
    array_sort(shown, largest_share_first);
    for (size_t i = 0; i < MIN(array_size(shown), SERIES_SHOWN); i++) {
        const char *label = ARRAY_AT(Rank, shown, i)->label;
        json_object *one = json_append_object(series);
        json_object *bytes = json_add_array(one, "bytes");

        json_set_text(one, "label", label);
        for (guint moment = 0; moment < moments->len; moment++)
            json_append_number(bytes, bytes_of(moments->pdata[moment], label));
    }
}

static void add_link(json_object *links, const ChainLink *link)
{
    json_object *object = json_append_object(links);

    json_set_text(object, "amount", chain_link_amount(link).text);
    json_set_text(object, "origin", chain_link_origin(link));
    json_set_flag(object, "isAside", link->is_aside);
    json_set_flag(object, "isHeldInside", link->is_held_inside);
    if (link->has_offset)
        json_set_number(object, "offset", (Long)link->offset);
}

/* An Array of Chain, for the largest lines. */
static const Array *chains_of(Input *input)
{
    enum { LINES_SHOWN = 20 };

    if (!input->file.graph_data)
        return input_chains(input);
    const Array *answer =
        why_answer(input_graph(input), &(Question){ABOUT_LINES, .count = LINES_SHOWN});
    Array *chains = NEW_ARRAY_IN(&input->arena, Chain);
    for (size_t i = 0; i < array_size(answer); i++) {
        const Array *of_line = ARRAY_AT(Explanation, answer, i)->chains;

        array_add_many(chains, of_line->elements, of_line->count);
    }
    return chains;
}

static void add_holdings(json_object *data, Input *input)
{
    const Array *found = chains_of(input);
    json_object *chains = json_add_array(data, "chains");

    if (found)
        json_set_text(data, "walkedAt", input->file.profile.walk.moment);
    for (size_t i = 0; i < array_size(found); i++) {
        const Chain *chain = ARRAY_AT(Chain, found, i);
        json_object *object = json_append_object(chains);
        json_object *links = json_add_array(object, "links");

        json_set_text(object, "kind", leak_kinds[chain->kind].name);
        json_set_text(object, "verdict", verdict_of_kind(chain->kind));
        json_set_number(object, "bytes", (Long)chain->held.bytes);
        if (chain->has_root)
            json_set_text(object, "root", chain_root_label(&chain->root));
        for (size_t link = 0; link < array_size(chain->links); link++)
            add_link(links, ARRAY_AT(ChainLink, chain->links, link));
        add_link(links, &chain->held);
    }
}

json_object *page_data(Input *input, Measure measure)
{
    input_add_leak_kinds(input); /* First, since that can add contexts. */

    const Profile *profile = &input->file.profile;
    static const unsigned usual[] = {MEASURE_PEAK, MEASURE_LIVE, MEASURE_TOTAL, MEASURE_TEMPORARY,
                                     MEASURE_LEAKED};
    json_object *data = json_object_new_object();
    json_object *measures = json_add_array(data, "measures");
    g_autofree unsigned *node_of_context = g_new0(unsigned, all_contexts.count);
    g_autofree const char **site_of_context = g_new0(const char *, all_contexts.count);
    Page page = {json_add_array(data, "labels"), json_add_array(data, "nodeParents"),
                 json_add_array(data, "nodeLabels"), .node_of_context = node_of_context,
                 .site_of_context = site_of_context};

    json_set_text(data, "command", profile->run.command);
    json_set_text(data, "target", profile->run.target);
    json_set_text(data, "timeUnit", time_unit_names[profile->run.time_unit]);
    json_set_wrappers(data, profile->measures[MEASURE_TOTAL]);
    child_node(&page, 0, text_intern("all"));
    add_measure(&page, measures, measure, profile->measures[measure]);
    for (unsigned i = 0; i < COUNT_OF(usual); i++) {
        if (usual[i] != measure && profile->measures[usual[i]])
            add_measure(&page, measures, usual[i], profile->measures[usual[i]]);
    }
    add_timeline(&page, data, profile->snapshots);
    add_holdings(data, input);
    hash_destroy(&page.label_numbers);
    hash_destroy(&page.nodes);
    return data;
}

#include "report/commands/page_data.h"

#include "blame/labels.h"
#include "blame/ranking.h"

enum { SERIES_SHOWN = 9 };

static json_object *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text_escaped(text, ""), -1);

    return json_object_new_string(valid);
}

static json_object *add_array(json_object *object, const char *key)
{
    json_object *array = json_object_new_array();

    json_object_object_add(object, key, array);
    return array;
}

static json_object *append_object(json_object *array)
{
    json_object *object = json_object_new_object();

    json_object_array_add(array, object);
    return object;
}

static void append_number(json_object *array, Long number)
{
    json_object_array_add(array, json_object_new_int64(number));
}

/* A frame of the flame graph. The root is node 0, and a parent comes before its children. */
typedef struct {
    VgHashNode node;
    const char *label;
    UInt parent, id;
} TreeNode;

typedef struct {
    json_object *labels, *node_parents, *node_labels;
    GHashTable *label_numbers; /* From 1. */
    VgHashTable *nodes;
    UInt *node_of_context; /* 0 until it is known. */
    const char **site_of_context;
} Page;

static Long label_index(Page *page, const char *label)
{
    if (!g_hash_table_contains(page->label_numbers, label)) {
        json_object_array_add(page->labels, json_text(label));
        g_hash_table_insert(page->label_numbers, (void *)label,
                            GUINT_TO_POINTER(json_object_array_length(page->labels)));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(page->label_numbers, label)) - 1;
}

static Word compare_nodes(const void *first, const void *second)
{
    const TreeNode *one = first;
    const TreeNode *other = second;

    return one->parent != other->parent || one->label != other->label;
}

static UInt child_node(Page *page, UInt parent, const char *label)
{
    TreeNode wanted = {
        {.key = (UWord)label * 31 + parent}, label, parent, VG_(HT_count_nodes)(page->nodes)};
    UInt id = HASH_NODE_LIKE(TreeNode, page->nodes, wanted, compare_nodes)->id;

    if (id != wanted.id)
        return id;
    append_number(page->node_parents, parent);
    append_number(page->node_labels, label_index(page, label));
    return id;
}

/* Callers are merged by function. The blamed frame is its line, as in the table. */
static UInt node_of(Page *page, ContextId context)
{
    UInt *node = &page->node_of_context[context];

    if (*node)
        return *node;
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    for (View view = view_outer(view_for_lists(context)); view_frame(view); view = view_outer(view))
        g_ptr_array_add(callers, view_frame(view));
    for (guint i = callers->len; i-- > 0;)
        *node = child_node(page, *node, label_function(callers->pdata[i]));
    return *node = child_node(page, *node, ranking_label(context));
}

static void add_measure(Page *page, json_object *measures, UInt measure, const XArray *usage)
{
    json_object *object = append_object(measures);

    json_object_object_add(object, "name", json_text(measure_name(measure)));
    json_object_object_add(object, "meaning", json_text(measure_meaning(measure)));
    json_object *nodes = add_array(object, "nodes");
    json_object *bytes = add_array(object, "bytes");
    json_object *blocks = add_array(object, "blocks");
    for (Word i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        append_number(nodes, node_of(page, share->context));
        append_number(bytes, share->bytes);
        append_number(blocks, share->blocks);
    }
}

static XArray *sites_at(Page *page, const Snapshot *snapshot)
{
    g_autoptr(GArray) usage = snapshot_usage(snapshot);
    Ranking ranking = ranking_start();

    for (Word i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);
        const char **site = &page->site_of_context[share->context];

        ranking_add(&ranking, *site = *site ?: ranking_label(share->context), *share);
    }
    return ranking_finish(&ranking);
}

static Long bytes_of(const XArray *ranks, const char *label)
{
    for (Word i = 0; i < array_size(ranks); i++) {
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
static void add_timeline(Page *page, json_object *data, const XArray *snapshots)
{
    g_autoptr(GPtrArray) moments = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    json_object *times = add_array(data, "times");
    json_object *heap = add_array(data, "heap");
    json_object *series = add_array(data, "series");
    Ranking over_time = ranking_start();

    for (Word i = 0; i < array_size(snapshots); i++) {
        const Snapshot *snapshot = ARRAY_AT(Snapshot, snapshots, i);

        if (snapshot->kind == SNAPSHOT_TOTALS)
            continue;
        XArray *sites = sites_at(page, snapshot);
        g_ptr_array_add(moments, sites);
        append_number(times, (Long)snapshot->time);
        append_number(heap, (Long)snapshot->totals.heap);
        for (Word site = 0; site < MIN(array_size(sites), SERIES_SHOWN); site++) {
            const Rank *rank = ARRAY_AT(Rank, sites, site);

            ranking_add(&over_time, rank->label, (Share){.bytes = rank->bytes});
        }
    }
    g_autoptr(GArray) shown = ranking_finish(&over_time);
    g_array_sort(shown, largest_share_first);
    for (Word i = 0; i < MIN(array_size(shown), SERIES_SHOWN); i++) {
        const char *label = ARRAY_AT(Rank, shown, i)->label;
        json_object *one = append_object(series);
        json_object *bytes = add_array(one, "bytes");

        json_object_object_add(one, "label", json_text(label));
        for (guint moment = 0; moment < moments->len; moment++)
            append_number(bytes, bytes_of(moments->pdata[moment], label));
    }
}

static void add_link(json_object *links, const ChainLink *link)
{
    json_object *object = append_object(links);

    json_object_object_add(object, "amount", json_text(chain_link_amount(link).text));
    json_object_object_add(object, "origin", json_text(chain_link_origin(link)));
    json_object_object_add(object, "isAside", json_object_new_boolean(link->is_aside));
    json_object_object_add(object, "isHeldInside", json_object_new_boolean(link->is_held_inside));
    if (link->has_offset)
        json_object_object_add(object, "offset", json_object_new_uint64(link->offset));
}

static void add_holdings(json_object *data, const Holdings *holdings)
{
    static const char *const kinds[] = {PROFILE_LEAK_KINDS};
    json_object *chains = add_array(data, "chains");

    if (holdings->chains)
        json_object_object_add(data, "walkedAt", json_text(holdings->moment));
    for (Word i = 0; i < array_size(holdings->chains); i++) {
        const Chain *chain = ARRAY_AT(Chain, holdings->chains, i);
        json_object *object = append_object(chains);
        json_object *links = add_array(object, "links");

        json_object_object_add(object, "kind", json_text(kinds[chain->kind]));
        json_object_object_add(object, "verdict", json_text(chain_verdict(chain->kind)));
        json_object_object_add(object, "bytes", json_object_new_uint64(chain->held.bytes));
        if (chain->has_root)
            json_object_object_add(object, "root", json_text(chain_root_label(&chain->root)));
        for (Word link = 0; link < array_size(chain->links); link++)
            add_link(links, ARRAY_AT(ChainLink, chain->links, link));
        add_link(links, &chain->held);
    }
}

json_object *page_data(const Profile *profile, UInt measure)
{
    static const UInt usual[] = {PROFILE_PEAK, PROFILE_LIVE, PROFILE_TOTAL, PROFILE_TEMPORARY,
                                 PROFILE_LEAKED};
    json_object *data = json_object_new_object();
    json_object *measures = add_array(data, "measures");
    g_autoptr(GHashTable) label_numbers = g_hash_table_new(NULL, NULL);
    g_autofree UInt *node_of_context = g_new0(UInt, all_contexts.count);
    g_autofree const char **site_of_context = g_new0(const char *, all_contexts.count);
    Page page = {add_array(data, "labels"),
                 add_array(data, "nodeParents"),
                 add_array(data, "nodeLabels"),
                 label_numbers,
                 VG_(HT_construct)("nodes"),
                 node_of_context,
                 site_of_context};

    json_object_object_add(data, "command", json_text(profile->run.command));
    json_object_object_add(data, "target", json_text(profile->target));
    json_object_object_add(data, "timeUnit", json_text(profile->run.time_unit));
    child_node(&page, 0, text_intern("all"));
    add_measure(&page, measures, measure, profile->measures[measure]);
    for (UInt i = 0; i < COUNT_OF(usual); i++) {
        if (usual[i] != measure && profile->measures[usual[i]])
            add_measure(&page, measures, usual[i], profile->measures[usual[i]]);
    }
    add_timeline(&page, data, profile->snapshots);
    add_holdings(data, &profile->holdings);
    VG_(HT_destruct)(page.nodes, g_free);
    return data;
}

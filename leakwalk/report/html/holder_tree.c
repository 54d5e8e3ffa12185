#include "report/html/holder_tree.h"

#include "core/graph/dominators.h"
#include "core/graph/folding.h"
#include "core/graph/typing.h"
#include "core/model/pools.h"
#include "report/html/chain_data.h"

/* Its text is interned, or NULL. */
typedef struct {
    HashNode node;
    unsigned parent;
    const char *kind;  /* As the page's data.ts lists them. */
    const char *label; /* The name of a root or a group, or the blocks' type. */
    const char *field; /* Of the parent, that points at the blocks. */
    unsigned site, number;
} Holder;

static bool holders_differ(const void *first, const void *second)
{
    const Holder *one = first;
    const Holder *other = second;

    return one->parent != other->parent || one->kind != other->kind || one->label != other->label ||
           one->field != other->field || one->site != other->site;
}

static unsigned holder_number(HolderTree *tree, Holder holder)
{
    holder.kind = text_intern(holder.kind);
    holder.number = tree->nodes.count;
    holder.node.key = ((uintptr_t)holder.label + holder.site) * 1000003 + holder.parent;
    unsigned number = HASH_NODE_LIKE(Holder, tree->nodes, holder, holders_differ)->number;

    if (number == holder.number) {
        json_object *row = json_append_object(tree->rows);

        json_set_number(row, "parent", holder.parent);
        json_set_text(row, "kind", holder.kind);
        json_set_text(row, "label", holder.label);
        json_set_text(row, "field", holder.field);
        json_set_number(row, "site", holder.site);
    }
    return number;
}

unsigned type_number(HolderTree *tree, const char *type)
{
    bool is_new;
    unsigned number = hash_number(&tree->types, (uintptr_t)type, &is_new);

    if (is_new)
        json_object_array_add(tree->type_rows, json_text(type ?: ""));
    return number;
}

HolderTree holder_tree_in(json_object *data, FrameTable *frames)
{
    HolderTree tree = {json_add_array(data, "holders"), json_add_array(data, "types"),
                       .frames = frames};

    holder_number(&tree, (Holder){.kind = "top"});
    type_number(&tree, NULL);
    return tree;
}

/* By node: its dominator, or for a block that no root reaches, what leads to it. */
static NodeId *nodes_above(const Graph *graph)
{
    NodeId *above = retention_compute(graph).dominator;

    for (NodeId block = 0; block < graph->block_count; block++) {
        if (graph->kind[block] >= LEAK_INDIRECT)
            above[block] = graph->holder[block];
    }
    return above;
}

/* By link. A dominator need not point straight at a block, and then there is no one field. */
static FieldSet *fields_by_link(Folding *folding)
{
    const Graph *graph = folding->graph;
    FieldSet *fields = NEW_IN(graph->arena, FieldSet, folding->links.count);

    for (NodeId from = 0; graph_has_fields(graph) && from < graph->node_count; from++) {
        for (unsigned edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++) {
            NodeId to = EDGE_TARGET(graph_edge(graph, edge));
            LinkId link = folding_link_of(folding, to);

            if (folding->above[to] == from && !fields[link].is_unknown &&
                folding_link(folding, link)->parent == folding_link_of(folding, from))
                field_set_add(&fields[link], graph_field(graph, from, edge, false));
        }
    }
    return fields;
}

static unsigned group_of(HolderTree *tree, LeakKind kind)
{
    if (kind < LEAK_INDIRECT)
        return holder_number(
            tree, (Holder){.kind = "group", .label = text_intern("shared by several roots")});
    return holder_number(tree, (Holder){.kind = leak_kind_is_lost(kind) ? "lost" : "group",
                                        .label = text_intern(verdict_of_kind(kind))});
}

static Holder describe_root(const Graph *graph, NodeId node)
{
    return (Holder){.kind = "root", .label = holder_label(graph, node)};
}

static Holder describe(HolderTree *tree, const Graph *graph, const Link *link,
                       const unsigned *of_link)
{
    NodeId node = link->example;

    if (graph_root(graph, node))
        return describe_root(graph, node);
    return (Holder){.parent = link->parent == NO_LINK ? group_of(tree, graph->kind[node])
                                                      : of_link[link->parent],
                    .kind = "blocks",
                    .label = graph_type_label(graph, node),
                    .site = site_of_context(tree->frames, graph_context(graph, node))};
}

unsigned *holder_tree_add(HolderTree *tree, const Graph *graph)
{
    Folding folding = folding_start(graph, nodes_above(graph));
    unsigned *of_block = NEW_IN(graph->arena, unsigned, graph->block_count);

    for (NodeId block = 0; block < graph->block_count; block++)
        folding_link_of(&folding, block);
    const FieldSet *fields = fields_by_link(&folding);
    unsigned *of_link = NEW_IN(graph->arena, unsigned, folding.links.count);

    for (LinkId link = 0; link < folding.links.count; link++) {
        Holder holder = describe(tree, graph, folding_link(&folding, link), of_link);
        const char *field = fields_label(&fields[link]);

        holder.field = field ? text_intern(field) : NULL;
        of_link[link] = holder_number(tree, holder);
    }
    for (NodeId block = 0; block < graph->block_count; block++)
        of_block[block] = of_link[folding_link_of(&folding, block)];
    folding_destroy(&folding);
    return of_block;
}

unsigned *holder_tree_add_roots(HolderTree *tree, const Graph *graph)
{
    unsigned *of_root = NEW_IN(graph->arena, unsigned, graph->roots.count + 1);
    unsigned *of_block = graph_chain_tops(graph);

    for (NodeId block = 0; block < graph->block_count; block++) {
        NodeId top = of_block[block];
        unsigned *known = graph_root(graph, top) ? &of_root[top - graph->block_count] : NULL;

        if (known && !*known)
            *known = holder_number(tree, describe_root(graph, top));
        of_block[block] = known ? *known : 0;
    }
    return of_block;
}

void holder_tree_destroy(HolderTree *tree)
{
    hash_destroy(&tree->nodes);
    hash_destroy(&tree->types);
}

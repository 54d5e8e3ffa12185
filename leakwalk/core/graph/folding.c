#include "core/graph/folding.h"

#include "core/blame/ranking.h"
#include "core/graph/typing.h"

typedef struct Likeness {
    HashNode node; /* Keyed by label. */
    unsigned call, id;
    const char *type;
} Likeness;

/* Remembers which link a likeness gets under a parent. */
typedef struct {
    HashNode node;
    LinkId parent, link;
} Step;

/* A block that leads nowhere is left out, so that an object's strings make one link. */
static const char **find_names(const Graph *graph, const NodeId *above)
{
    const char **names = NEW_IN(graph->arena, const char *, graph->block_count);

    for (NodeId from = 0; from < graph->block_count; from++) {
        for (unsigned edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++) {
            NodeId to = EDGE_TARGET(graph_edge(graph, edge));

            if (graph_edge_name(graph, edge) && above[to] == from && graph_has_pointers(graph, to))
                names[to] = names[to] ?: graph_edge_name(graph, edge);
        }
    }
    return names;
}

Folding folding_start(const Graph *graph, const NodeId *above)
{
    Arena *arena = graph->arena;

    return (Folding){.graph = graph,
                     .above = above,
                     .link_of = NEW_UNSET(arena, LinkId, graph->node_count),
                     .likeness_of_origin = NEW_IN(arena, Likeness *, graph->origins.count),
                     .names = graph->names.count ? find_names(graph, above) : NULL,
                     .links.arena = arena,
                     .by_parent.arena = arena,
                     .likenesses.arena = arena,
                     .path = NEW_ARRAY_IN(arena, NodeId)};
}

void folding_destroy(Folding *folding)
{
    arena_free(folding->graph->arena, folding->link_of);
    arena_free(folding->graph->arena, folding->likeness_of_origin);
    arena_free(folding->graph->arena, folding->names);
    table_destroy(&folding->links);
    hash_destroy(&folding->by_parent);
    hash_destroy(&folding->likenesses);
    array_delete(folding->path);
}

static bool likenesses_differ(const void *first, const void *second)
{
    return ((const Likeness *)first)->call != ((const Likeness *)second)->call ||
           ((const Likeness *)first)->type != ((const Likeness *)second)->type;
}

unsigned folding_likeness(Folding *folding, NodeId block)
{
    Likeness **latest = &folding->likeness_of_origin[folding->graph->blocks[block].origin];
    const char *type =
        graph_type(folding->graph, block).label ?: graph_origin(folding->graph, block)->class;

    if (!*latest || (*latest)->type != type) {
        ContextId context = graph_context(folding->graph, block);
        Likeness wanted = {
            {.key = *latest ? (*latest)->node.key : (uintptr_t)ranking_label(context)},
            view_allocating_call(context),
            folding->likenesses.count + 1,
            type};

        *latest = HASH_NODE_LIKE(Likeness, folding->likenesses, wanted, likenesses_differ);
    }
    return (*latest)->id;
}

/* No type has the name of an attribute, so the one table serves. */
static unsigned likeness_under(Folding *folding, unsigned likeness, const char *name)
{
    Likeness wanted = {{(uintptr_t)name + likeness}, likeness, folding->likenesses.count + 1, name};

    return HASH_NODE_LIKE(Likeness, folding->likenesses, wanted, likenesses_differ)->id;
}

static LinkId new_link(Folding *folding, Link link)
{
    LinkId id = table_append(&folding->links, sizeof(Link));

    *TABLE_AT(Link, folding->links, id) = link;
    return id;
}

static bool steps_differ(const void *first, const void *second)
{
    return ((const Step *)first)->parent != ((const Step *)second)->parent;
}

static LinkId link_under(Folding *folding, LinkId parent, NodeId block)
{
    unsigned likeness = folding_likeness(folding, block);
    const char *name = folding->names ? folding->names[block] : NULL;

    if (!name && parent != NO_LINK)
        name = folding_link(folding, parent)->name;
    if (name)
        likeness = likeness_under(folding, likeness, name);
    if (parent != NO_LINK && folding_link(folding, parent)->likeness == likeness)
        return parent;
    /* With no parent, a lost block, garbage and a shared block must not meet. */
    Step wanted = {.parent = parent == NO_LINK ? NO_LINK - folding->graph->kind[block] : parent,
                   .link = NO_LINK};

    wanted.node.key = likeness + (uintptr_t)wanted.parent * 1000003;
    Step *step = HASH_NODE_LIKE(Step, folding->by_parent, wanted, steps_differ);
    if (step->link == NO_LINK) {
        step->link = parent;
        while (step->link != NO_LINK && folding_link(folding, step->link)->likeness != likeness)
            step->link = folding_link(folding, step->link)->parent;
        if (step->link == NO_LINK)
            step->link = new_link(folding, (Link){parent, block, likeness, name});
    }
    return step->link;
}

LinkId folding_link_of(Folding *folding, NodeId node)
{
    enum { AHEAD = 16 };
    NodeId top = node;

    if (folding->link_of[node] != NO_LINK)
        return folding->link_of[node];
    /* Blocks are mostly asked about in order, and their parents lie anywhere. */
    if (node + AHEAD < folding->graph->block_count && folding->above[node + AHEAD] != NO_NODE)
        __builtin_prefetch(&folding->link_of[folding->above[node + AHEAD]]);
    for (; top < folding->graph->block_count && folding->link_of[top] == NO_LINK;
         top = folding->above[top])
        array_add(folding->path, &top);
    if (top != NO_NODE && folding->link_of[top] == NO_LINK)
        folding->link_of[top] = new_link(folding, (Link){NO_LINK, .example = top});

    LinkId link = top == NO_NODE ? NO_LINK : folding->link_of[top];
    for (size_t i = array_size(folding->path); i-- > 0;) {
        NodeId block = *ARRAY_AT(NodeId, folding->path, i);

        link = folding->link_of[block] = link_under(folding, link, block);
    }
    array_truncate(folding->path, 0);
    return link;
}

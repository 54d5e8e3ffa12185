#include "walk/folding.h"

#include "blame/ranking.h"

typedef struct {
    VgHashNode node; /* Keyed by label. */
    UInt call, id;
} Likeness;

/* Remembers which link a likeness gets under a parent. */
typedef struct {
    VgHashNode node;
    LinkId parent, link;
} Step;

Folding folding_start(const Graph *graph, const NodeId *above)
{
    Folding folding = {.graph = graph,
                       .above = above,
                       .link_of = NEW_ZEROED(LinkId, graph->node_count),
                       .likeness_of_site = NEW_ZEROED(UInt, all_sites.count),
                       .by_parent = VG_(HT_construct)("links"),
                       .likenesses = VG_(HT_construct)("likenesses"),
                       .path = NEW_ARRAY(NodeId)};

    VG_(memset)(folding.link_of, 0xff, graph->node_count * sizeof(LinkId));
    return folding;
}

void folding_destroy(Folding *folding)
{
    VG_(free)(folding->link_of);
    VG_(free)(folding->likeness_of_site);
    table_destroy(&folding->links);
    VG_(HT_destruct)(folding->by_parent, VG_(free));
    VG_(HT_destruct)(folding->likenesses, VG_(free));
    VG_(deleteXA)(folding->path);
}

static Word compare_likenesses(const void *first, const void *second)
{
    return ((const Likeness *)first)->call != ((const Likeness *)second)->call;
}

UInt folding_likeness(Folding *folding, NodeId block)
{
    UInt *known = &folding->likeness_of_site[folding->graph->blocks.at[block].site];

    if (!*known) {
        ContextId context = graph_context(folding->graph, block);
        Likeness wanted = {{.key = (UWord)ranking_label(context)}, context_by_id(context)->call, 0};
        Likeness *likeness =
            HASH_NODE_LIKE(Likeness, folding->likenesses, wanted, compare_likenesses);

        likeness->id = likeness->id ?: VG_(HT_count_nodes)(folding->likenesses);
        *known = likeness->id;
    }
    return *known;
}

static LinkId new_link(Folding *folding, LinkId parent, NodeId example, UInt likeness)
{
    LinkId id = table_append(&folding->links, sizeof(Link));

    *TABLE_AT(Link, folding->links, id) = (Link){parent, example, likeness};
    return id;
}

static Word compare_steps(const void *first, const void *second)
{
    return ((const Step *)first)->parent != ((const Step *)second)->parent;
}

static LinkId link_under(Folding *folding, LinkId parent, NodeId block)
{
    UInt likeness = folding_likeness(folding, block);
    /* With no parent, a lost block, garbage and a shared block must not meet. */
    Step wanted = {.parent = parent == NO_LINK ? NO_LINK - folding->graph->kind[block] : parent,
                   .link = NO_LINK};

    wanted.node.key = likeness + (UWord)wanted.parent * 1000003;
    Step *step = HASH_NODE_LIKE(Step, folding->by_parent, wanted, compare_steps);
    if (step->link == NO_LINK) {
        step->link = parent;
        while (step->link != NO_LINK && folding_link(folding, step->link)->likeness != likeness)
            step->link = folding_link(folding, step->link)->parent;
        if (step->link == NO_LINK)
            step->link = new_link(folding, parent, block, likeness);
    }
    return step->link;
}

LinkId folding_link_of(Folding *folding, NodeId node)
{
    NodeId top = node;

    for (; top < folding->graph->blocks.count && folding->link_of[top] == NO_LINK;
         top = folding->above[top])
        VG_(addToXA)(folding->path, &top);
    if (top != NO_NODE && folding->link_of[top] == NO_LINK)
        folding->link_of[top] = new_link(folding, NO_LINK, top, 0);

    LinkId link = top == NO_NODE ? NO_LINK : folding->link_of[top];
    for (Word i = array_size(folding->path); i-- > 0;) {
        NodeId block = *ARRAY_AT(NodeId, folding->path, i);

        link = folding->link_of[block] = link_under(folding, link, block);
    }
    VG_(dropTailXA)(folding->path, array_size(folding->path));
    return link;
}

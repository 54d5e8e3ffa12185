/* The dominator tree is written by the execution tree's writers, with each link's chain of
 * dominators standing in for a stack. */
#include "output/retainers.h"

#include "blame/view.h"
#include "output/node_labels.h"
#include "output/xtree.h"
#include "walk/folding.h"

/* By link, for view_of_link, which can take no other argument. */
static SourceFrame ***chain_of_link;

static View view_of_link(ContextId link)
{
    return (View){chain_of_link[link], CONTEXT_ROOT, ~0U};
}

/* A block's frame is the line that allocated it, so that KCachegrind can show the source. */
static SourceFrame frame_for(const Graph *graph, NodeId node)
{
    if (graph_root(graph, node))
        return (SourceFrame)NOTE_FRAME(label_node(graph, node));

    SourceFrame frame = *view_frame(view_blamed(graph_context(graph, node), BLAME_USER));
    frame.function = text_format("blocks %s", label_origin(graph, node));
    frame.label = frame.function;
    frame.roles = ROLE_KNOWN;
    return frame;
}

/* Massif's tree grows from the first frame, and callgrind's graph from the last. */
static SourceFrame **chain_for(const Folding *folding, SourceFrame *frames, LinkId link,
                               Bool root_first)
{
    static SourceFrame itself = NOTE_FRAME("(the blocks themselves)");
    static SourceFrame shared = NOTE_FRAME("(shared by several roots)");
    UInt length = 2;

    for (LinkId above = link; above != NO_LINK; above = folding_link(folding, above)->parent)
        length++;
    SourceFrame **chain = NEW_ZEROED(SourceFrame *, length + 1);
    length = 0;
    if (root_first)
        chain[length++] = &itself;
    for (; link != NO_LINK; link = folding_link(folding, link)->parent) {
        chain[length++] = &frames[link];
        if (folding_link(folding, link)->parent == NO_LINK && folding_link(folding, link)->likeness)
            chain[length++] = &shared;
    }
    for (UInt i = 0; root_first && i < length / 2; i++) {
        SourceFrame *frame = chain[i];

        chain[i] = chain[length - 1 - i];
        chain[length - 1 - i] = frame;
    }
    return chain;
}

static XArray *usage_by_link(Folding *folding, const Retention *retention)
{
    XArray *usage = NEW_ARRAY(Share);

    for (NodeId block = 0; block < folding->graph->blocks.count; block++) {
        if (!retention->blocks[block])
            continue;
        LinkId link = folding_link_of(folding, block);
        while (array_size(usage) <= (Word)link)
            VG_(addToXA)(usage, &(Share){.context = array_size(usage)});
        ARRAY_AT(Share, usage, link)->bytes += (Long)graph_size(folding->graph, block);
        ARRAY_AT(Share, usage, link)->blocks++;
    }
    return usage;
}

const HChar *retainers_write(const HChar *path, const Graph *graph, const Retention *retention)
{
    Folding folding = folding_start(graph, retention->dominator);
    Xtree xtree = {{{"ret", "retained", usage_by_link(&folding, retention)}}, 1, view_of_link};
    UInt links = folding.links.count;
    SourceFrame *frames = NEW_ZEROED(SourceFrame, links);

    chain_of_link = NEW_ZEROED(SourceFrame **, links);
    for (LinkId link = 0; link < links; link++) {
        frames[link] = frame_for(graph, folding_link(&folding, link)->example);
        chain_of_link[link] = chain_for(&folding, frames, link, xtree_is_massif_name(path));
    }
    const HChar *error = xtree_write(path, &xtree);

    for (LinkId link = 0; link < links; link++)
        VG_(free)(chain_of_link[link]);
    VG_(free)(chain_of_link);
    VG_(free)(frames);
    folding_destroy(&folding);
    return error;
}

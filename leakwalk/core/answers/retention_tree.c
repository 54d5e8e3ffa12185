#include "core/answers/retention_tree.h"

#include "core/answers/node_labels.h"
#include "core/graph/folding.h"

/* A block's frame is the line that allocated it, so that KCachegrind can show the source. */
static SourceFrame frame_for(const Graph *graph, NodeId node)
{
    if (graph_root(graph, node))
        return (SourceFrame)NOTE_FRAME(label_root(graph, node, NO_EDGE));

    SourceFrame frame = *view_frame(view_blamed(graph_context(graph, node), BLAME_USER));
    frame.function = text_format("blocks %s", label_origin(graph, node));
    frame.label = frame.function_label = frame.function;
    frame.roles = ROLE_KNOWN;
    return frame;
}

static SourceFrame **chain_for(const Folding *folding, SourceFrame *frames, LinkId link,
                               bool root_first)
{
    static SourceFrame itself = NOTE_FRAME("(the blocks themselves)");
    static SourceFrame shared = NOTE_FRAME("(shared by several roots)");
    Array *chain = NEW_ARRAY_IN(folding->graph->arena, SourceFrame *);

    if (root_first)
        array_add(chain, &(SourceFrame *){&itself});
    for (; link != NO_LINK; link = folding_link(folding, link)->parent) {
        array_add(chain, &(SourceFrame *){&frames[link]});
        if (folding_link(folding, link)->parent == NO_LINK && folding_link(folding, link)->likeness)
            array_add(chain, &(SourceFrame *){&shared});
    }
    if (root_first)
        array_reverse(chain);
    array_add(chain, &(SourceFrame *){NULL});
    return chain->elements;
}

static Array *usage_by_link(Folding *folding, const Retention *retention)
{
    Array *usage = NEW_ARRAY_IN(folding->graph->arena, Share);

    for (NodeId block = 0; block < folding->graph->block_count; block++) {
        if (!retention->blocks[block] || graph_origin(folding->graph, block)->is_ignored)
            continue;
        LinkId link = folding_link_of(folding, block);
        while (array_size(usage) <= link)
            array_add(usage, &(Share){.context = array_size(usage)});
        ARRAY_AT(Share, usage, link)->bytes += (Long)graph_size(folding->graph, block);
        ARRAY_AT(Share, usage, link)->blocks++;
    }
    return usage;
}

Xtree retention_tree(const Graph *graph, const Retention *retention, bool root_first)
{
    Folding folding = folding_start(graph, retention->dominator);
    const Array *usage = usage_by_link(&folding, retention);
    SourceFrame *frames = NEW_IN(graph->arena, SourceFrame, folding.links.count);
    SourceFrame ***stacks = NEW_IN(graph->arena, SourceFrame **, folding.links.count);

    for (LinkId link = 0; link < folding.links.count; link++) {
        frames[link] = frame_for(graph, folding_link(&folding, link)->example);
        stacks[link] = chain_for(&folding, frames, link, root_first);
    }
    folding_destroy(&folding);
    return (Xtree){{{"ret", "retained", usage}}, 1, .stacks = stacks};
}

#include "output/node_labels.h"

#include "base/text.h"
#include "blame/ranking.h"
#include "profile/mappings.h"
#include "walk/classes.h"

/* With --read-var-info=yes the core says "Location ... is N bytes inside NAME.FIELD,". A whole
 * variable it calls 'global var "NAME"' or 'local var "NAME"'. */
static const HChar *variable_at(Addr word)
{
    XArray *location = NEW_ARRAY(HChar);
    XArray *declaration = NEW_ARRAY(HChar);
    Bool wants_xml = VG_(clo_xml);

    VG_(clo_xml) = False;
    Bool found =
        word && VG_(get_data_description)(location, declaration, VG_(current_DiEpoch)(), word);
    VG_(clo_xml) = wants_xml;
    VG_(deleteXA)(declaration);
    const HChar *name = VG_(strstr)(text_finish(location), " inside ");
    if (!found || !name)
        return NULL;
    name += VG_(strlen)(" inside ");
    const HChar *quote = VG_(strchr)(name, '"');
    name = quote ? quote + 1 : name;
    return text_intern_part(name, VG_(strcspn)(name, "\","));
}

static const CodeObject *object_with_data(Addr word)
{
    const HChar *path;

    VG_(DebugInfo_sect_kind)(&path, word);
    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));) {
        if (VG_(DebugInfo_get_filename)(info) == path)
            return object_at(VG_(DebugInfo_get_text_avma)(info));
    }
    return NULL;
}

static const HChar *global_name(Addr address, const HChar *field)
{
    const HChar *symbol;
    PtrdiffT offset;

    if (!VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), address, &symbol, &offset) ||
        (field && VG_(strpbrk)(field, ".[")))
        return field;
    return global_label(symbol, offset);
}

ChainRoot describe_root(const Root *root, Addr word)
{
    ChainRoot described = {root->kind, root->thread_serial, .address = word ?: root->start};

    if (root->kind == ROOT_GLOBAL) {
        described.object = object_with_data(described.address);
        described.variable = global_name(described.address, variable_at(word));
    } else if (root->kind == ROOT_STACK) {
        described.variable = variable_at(word);
        if (root->frame_return)
            described.call = call_intern((CallKey){root->frame_return, 0, 0});
    } else if (root->kind == ROOT_MAPPING) {
        const Mapping *mapping = mapping_from(root->start);

        described.context =
            mapping && mapping->start == root->start ? mapping->context : CONTEXT_START_UP;
    }
    return described;
}

const HChar *label_root(const Root *root, Addr word)
{
    ChainRoot described = describe_root(root, word);

    return chain_root_label(&described);
}

const HChar *label_origin(const Graph *graph, NodeId block)
{
    return origin_label(class_of_block(graph->blocks.at[block].start, graph_size(graph, block)),
                        ranking_label(graph_context(graph, block)));
}

const HChar *label_node(const Graph *graph, NodeId node)
{
    if (graph_root(graph, node))
        return label_root(graph_root(graph, node), 0);
    return text_format("%'lu B at 0x%lX %s", graph_size(graph, node), graph->blocks.at[node].start,
                       label_origin(graph, node));
}

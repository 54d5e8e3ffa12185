#include "output/node_labels.h"

#include "base/text.h"
#include "blame/labels.h"
#include "blame/ranking.h"
#include "blame/symbols.h"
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

static const HChar *object_and_offset(Addr word)
{
    const HChar *path;

    VG_(DebugInfo_sect_kind)(&path, word);
    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));) {
        if (VG_(DebugInfo_get_filename)(info) == path)
            word -= VG_(DebugInfo_get_text_bias)(info);
    }
    return text_format("%s+0x%lx", text_file_name(path), word);
}

static const HChar *global_name(const Root *root, Addr word)
{
    const HChar *name;
    PtrdiffT offset;
    const HChar *field = variable_at(word);

    if (!VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), word ?: root->start, &name, &offset))
        return field ?: object_and_offset(root->start);
    if (field && VG_(strpbrk)(field, ".["))
        return field;
    VG_(demangle)(True, False, text_intern_part(name, VG_(strcspn)(name, "@")), &name);
    name = text_intern_part(name, VG_(strcspn)(name, "[")); /* Without an ABI tag. */
    return offset ? text_format("%s+%ld", name, offset) : name;
}

/* The user's own function, if a library's was inlined into it. */
static const HChar *function_name(Addr return_address)
{
    SourceFrame *const *frames = symbols_of_call(call_intern((CallKey){return_address, 0, 0}));

    while (frames[1] && frame_has_role(*frames, ROLE_LIBRARY))
        frames++;
    return label_frame(*frames);
}

static const HChar *stack_name(const Root *root, Addr word)
{
    const HChar *variable = variable_at(word);
    const HChar *name = text_format("%s%sthread %u's stack", variable ?: "",
                                    variable ? ", on " : "", root->thread_serial);

    return root->frame_return ? text_format("%s, in %s", name, function_name(root->frame_return))
                              : name;
}

static const HChar *mapping_name(const Root *root, Addr word)
{
    const Mapping *mapping = mapping_from(root->start);
    Bool is_known =
        mapping && mapping->start == root->start && mapping->context != CONTEXT_START_UP;

    return text_format("0x%lX, in memory mapped %s%s", word ?: root->start,
                       is_known ? "by " : "at start-up",
                       is_known ? ranking_label(mapping->context) : "");
}

static const HChar *root_name(const Root *root, Addr word)
{
    switch (root->kind) {
    case ROOT_GLOBAL:
        return text_format("%s (global)", global_name(root, word));
    case ROOT_TLS:
        return text_format("thread %u's thread-local storage", root->thread_serial);
    case ROOT_MAPPING:
        return mapping_name(root, word);
    case ROOT_STACK:
        return stack_name(root, word);
    default:
        return text_format("a register of thread %u", root->thread_serial);
    }
}

const HChar *label_root(const Root *root, Addr word)
{
    return text_escaped(root_name(root, word), "");
}

const HChar *label_origin(const Graph *graph, NodeId block)
{
    const HChar *class = class_of_block(graph->blocks.at[block].start, graph_size(graph, block));
    const HChar *line = ranking_label(graph_context(graph, block));

    return class ? text_format("of class %s from %s", class, line) : text_format("from %s", line);
}

const HChar *label_node(const Graph *graph, NodeId node)
{
    if (graph_root(graph, node))
        return label_root(graph_root(graph, node), 0);
    return text_format("%'lu B at 0x%lX %s", graph_size(graph, node), graph->blocks.at[node].start,
                       label_origin(graph, node));
}

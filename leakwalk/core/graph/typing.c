#include "core/graph/typing.h"

#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/model/python_classes.h"

const char *graph_type_label(const Graph *graph, NodeId block)
{
    const char *class = graph_origin(graph, block)->class;

    return graph_type(graph, block).label
               ?: class ? label_class(class)
                        : context_shape(graph_context(graph, block));
}

Field graph_field(const Graph *graph, NodeId from, unsigned edge, bool with_indexes)
{
    if (graph_edge_name(graph, edge))
        return (Field){.name = text_escaped(graph_edge_name(graph, edge), "")};
    if (!graph->typing ||
        (from < graph->block_count && python_class_name(graph_origin(graph, from)->class)))
        return (Field){0};
    return graph->typing->field_of(graph->typing, from, edge, with_indexes);
}

const char *graph_field_label(const Graph *graph, NodeId from, unsigned edge)
{
    const char *name = graph_field(graph, from, edge, true).name;

    return name && *name ? name : NULL;
}

const char *field_path(const char *whole, const char *field)
{
    return text_format("%s%s%s", whole, *field && *field != '[' ? "." : "", field);
}

ChainRoot graph_root_field(const Graph *graph, NodeId root, unsigned edge, Field field)
{
    ChainRoot word = graph_root_word(graph, root, edge);
    const char *symbol = graph_root(graph, root)->symbol;
    bool is_any_element = field.name && !field.container && strcmp(field.name, "[]") == 0;

    if (field.name && symbol)
        word.variable = field_path(label_global(symbol, 0), is_any_element ? "" : field.name);
    else if (field.name && *field.name)
        word.variable = field.name;
    return word;
}

void field_set_add(FieldSet *set, Field field)
{
    for (unsigned i = 0; i < set->count; i++) {
        if (set->fields[i].name == field.name)
            return;
    }
    set->is_unknown |= !field.name || set->count == COUNT_OF(set->fields);
    if (set->is_unknown)
        set->count = 0;
    else
        set->fields[set->count++] = field;
}

Field field_set_common(const FieldSet *set)
{
    const char *first = set->fields[0].name;
    size_t length = 0;

    if (set->count <= 1)
        return set->count ? set->fields[0] : (Field){0};
    for (size_t at = 0; first[at]; at++) {
        for (unsigned i = 1; i < set->count; i++) {
            if (set->fields[i].name[at] != first[at])
                return (Field){.name = text_intern_part(first, length)};
        }
        length = first[at] == '.' ? at : length;
    }
    return (Field){.name = text_intern_part(first, length)};
}

bool field_set_has_name(const FieldSet *set)
{
    for (unsigned i = 0; i < set->count; i++) {
        if (*set->fields[i].name && strcmp(set->fields[i].name, "[]") != 0)
            return true;
    }
    return false;
}

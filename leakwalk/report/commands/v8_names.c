#include "report/commands/v8_names.h"

#include "core/answers/node_labels.h"
#include "core/blame/ranking.h"
#include "core/graph/typing.h"

enum { IGNORED = LEAK_KINDS, STATES };

typedef struct OriginLabel {
    const char *type, *label;
} OriginLabel;

typedef struct {
    HashNode label;
    unsigned name[STATES];
} Class;

/* A large array has as many names as pointers, so only the latest are kept for use again. */
enum { RECENT_EDGES = 4093 };

typedef struct EdgeName {
    const char *field;
    Addr place; /* With no field: an offset, or else an address. */
    bool is_offset;
    size_t inside;
    unsigned name;
} EdgeName;

V8Names v8_names_start(const Graph *graph, V8Strings *strings)
{
    return (V8Names){graph,
                     strings,
                     NEW_IN(graph->arena, OriginLabel, graph->origins.count),
                     {.arena = graph->arena},
                     NEW_IN(graph->arena, EdgeName, RECENT_EDGES)};
}

/* An array keeps its line, or every string and buffer would be in the one group "char[]". */
static const char *type_or_line(V8Names *names, NodeId block)
{
    const char *type = graph_type_label(names->graph, block);
    OriginLabel *latest = &names->latest_of_origin[names->graph->blocks[block].origin];

    if (type && !g_str_has_suffix(type, "[]"))
        return type;
    if (!latest->label || latest->type != type) {
        const char *line = ranking_label(graph_context(names->graph, block));

        *latest = (OriginLabel){type, text_format("%s from %s", type ?: "block", line)};
    }
    return latest->label;
}

/* Viewers take a block whose name has changed for a new one. So a possibly lost block, which can be
 * reachable again a moment later, has the plain name. */
static const char *in_state(const char *label, unsigned state)
{
    if (state <= LEAK_POSSIBLE)
        return label;
    return text_format("[%s] %s", state == IGNORED ? "ignored" : leak_kinds[state].words, label);
}

unsigned v8_node_name(V8Names *names, NodeId node)
{
    const Graph *graph = names->graph;

    if (graph_root(graph, node))
        return v8_string_shared(names->strings, label_root(graph, node, NO_EDGE));

    const char *label = type_or_line(names, node);
    unsigned state = graph_origin(graph, node)->is_ignored ? IGNORED : graph->kind[node];
    unsigned *name = &HASH_NODE(Class, names->classes, (uintptr_t)label)->name[state];
    if (!*name)
        *name = v8_string_shared(names->strings, in_state(label, state));
    return *name;
}

static EdgeName describe_edge(const Graph *graph, NodeId from, unsigned edge)
{
    Pointer pointer = graph_pointer(graph, from, edge);
    const Root *root = graph_root(graph, from);
    EdgeName name = {graph_field_label(graph, from, edge), .inside = pointer.inside};

    if (!name.field && pointer.variable)
        name.field = text_escaped(pointer.variable, "");
    if (!name.field && root && root->kind == ROOT_REGISTERS)
        name.field = "register";
    if (name.field)
        return name;
    name.is_offset = !root || root->kind == ROOT_GLOBAL;
    name.place = pointer.address;
    if (name.is_offset)
        name.place -= root ? root->address : graph->blocks[from].start;
    return name;
}

static unsigned add_edge_name(V8Strings *strings, const EdgeName *name)
{
    g_autoptr(GString) text = g_string_new(name->field);

    if (!name->field)
        g_string_append_printf(text, name->is_offset ? "+%lu" : "0x%lX", name->place);
    if (name->inside)
        g_string_append_printf(text, " (to +%zu)", name->inside);
    return v8_string_add(strings, text->str);
}

unsigned v8_edge_name(V8Names *names, NodeId from, unsigned edge)
{
    EdgeName wanted = describe_edge(names->graph, from, edge);
    /* Not by the field's address, or the file would differ from one time to the next. */
    size_t hash = (wanted.field ? g_str_hash(wanted.field) : wanted.place) + 257 * wanted.inside;
    EdgeName *recent = &names->recent_edges[hash % RECENT_EDGES];

    if (!recent->name || recent->field != wanted.field || recent->place != wanted.place ||
        recent->is_offset != wanted.is_offset || recent->inside != wanted.inside) {
        *recent = wanted;
        recent->name = add_edge_name(names->strings, &wanted);
    }
    return recent->name;
}

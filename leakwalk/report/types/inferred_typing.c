#include "report/types/inferred_typing.h"

#include "report/types/field_names.h"
#include "report/types/inference.h"
#include "report/types/layout.h"
#include "report/types/libraries.h"
#include "report/types/variables.h"

/* A chain asks for the same few fields of millions of blocks. */
typedef struct {
    const Type *type;
    size_t offset;
    Field field;
} RecentField;

typedef struct {
    Typing typing;
    const Graph *graph;
    Catalog *catalog;
    Type **types; /* By block. NULL with no debug info. */
    RecentField recent[1021];
} InferredTyping;

static void add_objects(Catalog *catalog, const Graph *graph)
{
    g_auto(HashTable) seen = {0};

    for (NodeId node = graph->block_count; node < graph->node_count; node++) {
        const CodeObject *object = variables_object(graph_root(graph, node));

        if (object)
            catalog_add(catalog, object);
    }
    for (unsigned origin = 0; origin < graph->origins.count; origin++) {
        for (ContextId id = TABLE_AT(Origin, graph->origins, origin)->context;
             !context_is_root(id) && !hash_find(&seen, id); id = context_by_id(id)->parent) {
            HASH_NODE(HashNode, seen, id);
            if (context_call(id)->object)
                catalog_add(catalog, context_call(id)->object);
        }
    }
}

static InferredTyping *inferred(Typing *typing)
{
    InferredTyping *self = (InferredTyping *)typing;

    if (!self->catalog) {
        self->catalog = catalog_new(self->graph->arena, self->graph->word_bytes);
        self->catalog->store.rounding = self->graph->rounding;
        add_objects(self->catalog, self->graph);
        if (self->catalog->by_object.count)
            self->types = infer_types(self->graph, self->catalog);
    }
    return self;
}

static BlockType type_of(Typing *typing, NodeId block)
{
    const InferredTyping *self = inferred(typing);
    Type *type = self->types ? self->types[block] : NULL;

    if (!type)
        return (BlockType){0};
    library_members(type);
    return (BlockType){type_label(type), type->is_inside, type->is_plumbing};
}

static Field field_in(InferredTyping *self, Type *type, size_t offset, bool with_indexes)
{
    size_t start;
    const Type *element = layout_tail(type, &start);

    if (with_indexes)
        return field_at(type, offset, true);
    if (element && offset > start)
        offset = start + (offset - start) % element->size;
    RecentField *recent = &self->recent[((uintptr_t)type + offset) % COUNT_OF(self->recent)];
    if (recent->type != type || recent->offset != offset)
        *recent = (RecentField){type, offset, field_at(type, offset, false)};
    return recent->field;
}

static Field field_of_root(InferredTyping *self, const Root *root, Addr address, bool with_indexes)
{
    Variable variable = variable_at(self->catalog, root, address);

    if (!variable.type || !(variable.name || (root->symbol && variable.start == root->address)))
        return (Field){0};
    Field field = field_in(self, variable.type, address - variable.start, with_indexes);
    if (variable.name && field.name)
        field.name = field_path(text_escaped(variable.name, ""), field.name);
    return field;
}

static Field field_of(Typing *typing, NodeId from, unsigned edge, bool with_indexes)
{
    InferredTyping *self = inferred(typing);
    const Graph *graph = self->graph;
    Addr address = graph_pointer(graph, from, edge).address;

    if (!self->types)
        return (Field){0};
    if (graph_root(graph, from))
        return field_of_root(self, graph_root(graph, from), address, with_indexes);
    size_t offset = address - graph->blocks[from].start;
    return self->types[from] && offset + graph->word_bytes <= graph_size(graph, from)
               ? field_in(self, self->types[from], offset, with_indexes)
               : (Field){0};
}

static bool has_debug_info(Typing *typing)
{
    return inferred(typing)->types;
}

Typing *inferred_typing(const Graph *graph)
{
    InferredTyping *self = NEW_IN(graph->arena, InferredTyping, 1);

    self->typing = (Typing){has_debug_info, type_of, field_of};
    self->graph = graph;
    return &self->typing;
}

#include "report/types/libraries.h"

#include "report/types/entries.h"

typedef enum {
    HOLDS_ARRAY,  /* `part` points at the first of its elements. */
    HOLDS_VECTOR, /* The same, and the next word just past the last. */
    HOLDS_NODES,  /* A pointer to `part` is to a node: one of those, and then an element. */
    HOLDS_CHUNKS, /* `part` points at pointers to arrays of 512 bytes. */
    HOLDS_TABLE,  /* Its pointer is to the end of the elements, where their control bytes start. */
    IS_BUFFER,    /* Its bytes are an element. */
    IS_SHARED,    /* It is a count of references and an element. */
    IS_COUNT,     /* It is a count of references and a pointer. */
    IS_OBSERVER,  /* What it points at may be gone, or is not what it is declared as. */
    IS_PUBLIC     /* The programmer writes its members' names. */
} Role;

typedef struct LibraryRule {
    const char *family; /* A pattern, without template arguments and inline namespaces. */
    Role role;
    int element; /* Which template argument is its element's type. */
    const char *part;
    const char *prefix; /* Of the name of its blocks. */
} LibraryRule;

enum { AS_DECLARED = -1, DEQUE_CHUNK_BYTES = 512 };

static const LibraryRule rules[] = {
    /* libstdc++ */
    {"std::_Vector_base", HOLDS_VECTOR, AS_DECLARED, "_M_start", NULL},
    {"std::basic_string", HOLDS_ARRAY, AS_DECLARED, "_M_p", NULL},
    {"std::_Deque_base", HOLDS_CHUNKS, 0, "_M_map", "deque index of "},
    {"std::_List_base", HOLDS_NODES, 0, "_List_node_base", "list node of "},
    {"std::_Fwd_list_base", HOLDS_NODES, 0, "_Fwd_list_node_base", "list node of "},
    {"std::_Rb_tree", HOLDS_NODES, 1, "_Rb_tree_node_base", "tree node of "},
    {"std::_Hashtable", HOLDS_NODES, 1, "_Hash_node_base", "hash node of "},
    {"__gnu_cxx::__aligned_buffer", IS_BUFFER, 0, NULL, NULL},
    {"__gnu_cxx::__aligned_membuf", IS_BUFFER, 0, NULL, NULL},
    {"std::_Sp_counted_ptr_inplace", IS_SHARED, 0, NULL, "shared "},
    {"std::_Sp_counted_ptr", IS_COUNT, 0, NULL, "reference count of "},
    {"std::_Sp_counted_deleter", IS_COUNT, 0, NULL, "reference count of "},
    {"std::*iterator*", IS_OBSERVER, AS_DECLARED, NULL, NULL},
    {"std::__weak_ptr", IS_OBSERVER, AS_DECLARED, NULL, NULL},
    {"std::pair", IS_PUBLIC, AS_DECLARED, NULL, NULL},
    /* Rust */
    {"alloc::raw_vec::RawVec", HOLDS_ARRAY, 0, "pointer", NULL},
    {"alloc::boxed::Box", HOLDS_ARRAY, AS_DECLARED, "data_ptr", NULL},
    {"hashbrown::raw::RawTable", HOLDS_TABLE, 0, NULL, "hash table of "},
    {"alloc::rc::RcInner", IS_SHARED, 0, NULL, "shared "},
    {"alloc::rc::RcBox", IS_SHARED, 0, NULL, "shared "},
    {"alloc::sync::ArcInner", IS_SHARED, 0, NULL, "shared "},
};

static const char *family_of(const Name *name)
{
    const Name *scope = name->scope;
    int length = (int)strcspn(name->text, "<");

    if (scope && g_str_equal(scope->text, "__cxx11"))
        scope = scope->scope;
    return scope ? text_format("%s::%.*s", family_of(scope), length, name->text)
                 : text_intern_part(name->text, length);
}

static void take_rule(Type *type, const LibraryRule *rule)
{
    Type *element = rule->element == AS_DECLARED ? NULL : type_argument(type, rule->element);

    if (!element && rule->element != AS_DECLARED)
        return;
    type->rule = rule;
    type->target = element;
    if (rule->role == IS_BUFFER) {
        type->members = NEW_ARRAY_IN(type->store->arena, Member);
        type_add_member(type, NULL, 0, element);
    } else if (rule->role == IS_SHARED || rule->role == IS_COUNT) {
        type->prefix = rule->prefix;
        type->is_inside = true;
        type->is_plumbing = rule->role == IS_COUNT;
    }
}

static const LibraryRule *rule_of(Type *type)
{
    if (type->is_library && type->name && type_has_members(type) && !type->has_sought_rule) {
        const char *family = family_of(type->name);

        type->has_sought_rule = true;
        for (const LibraryRule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
            if (text_matches(family, rule->family))
                take_rule(type, rule);
        }
    }
    return type->rule;
}

const Array *library_members(Type *type)
{
    rule_of(type);
    return type_members(type);
}

static Type *new_inside(const char *prefix, Type *element, size_t size)
{
    Type *type = type_made_up(prefix, element, size);

    type->is_library = type->is_inside = true;
    return type;
}

static Type *new_index(const char *prefix, Type *element, Type *pointee)
{
    Type *index = new_inside(prefix, element, 0);

    type_add_member(index, NULL, 0, type_array_of(type_pointer_to(pointee), 0));
    index->is_plumbing = true;
    return index;
}

/* A node has its container's rule, so that its links lead to more nodes. One of a hash table may
 * end with the element's hash. */
static void make_node(Type *container, Type *links)
{
    Type *element = container->target;
    size_t alignment = MAX(type_alignment(element), element->store->word_bytes);
    size_t offset = ROUND_UP(links->size, alignment);
    Type *node =
        new_inside(container->rule->prefix, element, ROUND_UP(offset + element->size, alignment));

    type_add_member(node, NULL, 0, links);
    type_add_member(node, NULL, offset, element);
    node->slack = g_str_equal(links->name->text, "_Hash_node_base") ? alignment : 0;
    node->rule = container->rule;
    container->node = node->node = node;
    container->index = new_index("hash buckets of ", element, links);
    container->index->rule = container->rule;
    container->index->node = node;
}

static Type *node_behind(Type *container, Type *declared)
{
    Type *links = declared->kind == TYPE_POINTER ? declared->target : declared;

    if (!links->name || !g_str_equal(links->name->text, container->rule->part))
        return declared;
    if (!links->size || !container->target->size)
        return NULL;
    if (!container->node)
        make_node(container, links);
    return links == declared ? container->node : container->index;
}

/* The index keeps pointers to chunks that were freed, so a chunk must be of just the right size. */
static Type *chunks_behind(Type *deque)
{
    Type *element = deque->target;

    if (!deque->index && element->size) {
        size_t count = MAX(DEQUE_CHUNK_BYTES / element->size, 1);
        Type *chunk = new_inside("", type_array_of(element, 0), count * element->size);

        type_add_member(chunk, NULL, 0, type_array_of(element, count));
        deque->index = new_index(deque->rule->prefix, element, chunk);
    }
    return deque->index;
}

static Type *table_behind(Type *table)
{
    if (!table->node) {
        table->node = new_inside(table->rule->prefix, table->target, 0);
        table->node->rule = table->rule;
        type_add_member(table->node, NULL, 0, type_array_of(table->target, 0));
    }
    return table->node;
}

Slot library_adapt(Type *type, Slot slot)
{
    const LibraryRule *rule = rule_of(type);

    if (!rule || slot.kind != SLOT_POINTER || slot.is_settled)
        return slot;
    bool is_part = g_strcmp0(slot.member, rule->part) == 0;
    if (rule->role == HOLDS_ARRAY || rule->role == HOLDS_VECTOR)
        slot.pointee = is_part ? type_array_of(type->target ?: slot.declared, 0) : NULL;
    else if (rule->role == HOLDS_NODES)
        slot.pointee = node_behind(type, slot.declared);
    else if (rule->role == HOLDS_CHUNKS)
        slot.pointee = is_part ? chunks_behind(type) : NULL;
    else if (rule->role == HOLDS_TABLE && !type->is_inside)
        slot.pointee = table_behind(type);
    else if (rule->role == IS_OBSERVER)
        slot.pointee = NULL;
    slot.has_end = is_part && rule->role == HOLDS_VECTOR;
    slot.is_settled = slot.pointee != slot.declared;
    return slot;
}

bool library_is_swiss_table(const Type *type)
{
    return type->is_inside && type->rule && type->rule->role == HOLDS_TABLE;
}

bool library_hides_members(Type *type)
{
    return type->is_library && !(rule_of(type) && type->rule->role == IS_PUBLIC);
}

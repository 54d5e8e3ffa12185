#include "record/python/names.h"

#include "core/base/progress.h"
#include "core/model/python_classes.h"

/* Fields that are so many words after the header in every version. */
enum { LIST_SIZE, LIST_ITEMS, SET_TABLE = 3, WEAK_TARGET = 0 };
enum { ARRAY_DATA, ARRAY_SHAPE = 2, ARRAY_BASE = 4, ARRAY_DTYPE, ARRAY_FLAGS, DTYPE_KIND = 1 };

typedef struct {
    Addr address;
    const PythonType *type;
} Object;

/* What is the same for all objects of a type. */
typedef struct {
    HashNode node;
    Array *members;                            /* Of PythonWord, whose places are offsets. */
    const char *attributes, *contents, *shape; /* The classes of their parts. */
} Class;

#define READER (names->identifiers.reader)
#define TYPES (&READER->types)
#define WORD ((size_t)READER->layout.image.word_bytes)

PythonNames *python_names_start(Process *process, Arena *arena)
{
    PythonNames *names = NEW_IN(arena, PythonNames, 1);
    HashTable empty = {.arena = arena};

    *names = (PythonNames){{python_reader(process, arena), empty, empty, empty},
                           {.arena = arena},
                           empty,
                           .words = NEW_ARRAY_IN(arena, PythonWord),
                           .variables = NEW_ARRAY_IN(arena, PythonVariable)};
    return names;
}

/* There can be thousands in one list, and their items are stale. The link to the next is in the
 * first item or, from 3.14, in place of the count. */
static PythonPart part_without_object(PythonNames *names, PythonPart whole, const Block *block)
{
    Addr tuple = READER->layout.version.is_known ? python_spare_tuple_in(TYPES, block) : 0;
    Addr link = READER->layout.version.minor < 14 ? python_tuple_place(READER, tuple, 0) : tuple;

    return tuple
               ? (PythonPart){python_class("spare tuple", NULL), link, link + WORD, .object = tuple}
               : whole;
}

PythonPart python_names_meet(PythonNames *names, const Block *block)
{
    PythonPart part = {NULL, block->start, .end = block->start + block->size};
    Object object;

    if (!(object.type = python_object_in(TYPES, block, &object.address)))
        return part_without_object(names, part, block);
    part.class = object.type->class;
    part.object = object.address;
    if (!READER->layout.version.is_known)
        return part;
    if (object.type->kind == PYTHON_MODULE)
        variables_read_script(&names->identifiers, object.address);
    if (object.type->kind == PYTHON_CODE)
        identifiers_add_code(&names->identifiers, object.address);
    if ((object.type->flags & TYPE_IS_COLLECTED) || object.type->kind == PYTHON_CODE ||
        object.type->kind == PYTHON_NUMPY_ARRAY)
        TABLE_ADD(Object, names->objects, object);
    python_narrow_to_pointers(READER, object.address, object.type, &part.start, &part.end);
    return part;
}

static void name_word(PythonNames *names, Addr place, const char *name)
{
    if (name)
        array_add(names->words, &(PythonWord){place, name});
}

static void pass_over_word(PythonNames *names, Addr place)
{
    array_add(names->words, &(PythonWord){place, NULL});
}

static void claim(PythonNames *names, PythonPart part)
{
    if (part.start)
        names->visit_part(&part, names->data);
}

static void claim_table(PythonNames *names, const char *class, PythonTable table, Addr instance)
{
    if (table.keys && !table.is_inline)
        claim(names,
              (PythonPart){class, table.values ?: table.keys, python_table_end(READER, table),
                           .owner = table.dict ?: instance});
}

/* Each PyMemberDef has five words: a name, a kind, an offset and two more. */
static void add_members(PythonNames *names, Array *members, const char *owner, Addr definitions)
{
    enum { OBJECT = 6, OBJECT_OR_ERROR = 16, MOST_MEMBERS = 1024, LONGEST_NAME = 200 };
    Process *process = TYPES->process;
    const char *name;

    for (Addr at = definitions;
         at < definitions + MOST_MEMBERS * 5 * WORD &&
         (name = process_string(process, process_word(process, at), LONGEST_NAME));
         at += 5 * WORD) {
        uint32_t kind = process_word(process, at + WORD);

        if ((kind == OBJECT || kind == OBJECT_OR_ERROR) && strcmp(name, "__dict__") != 0)
            array_add(members, &(PythonWord){process_word(process, at + 2 * WORD),
                                             identifier_path(&names->identifiers, owner, name)});
    }
}

/* Its members are its __slots__, or those of a type that is written in C. */
static const Class *class_of(PythonNames *names, const PythonType *type)
{
    static const char *const parts[PYTHON_KINDS] = {
        [PYTHON_LIST] = "items",       [PYTHON_DICT] = "table", [PYTHON_SET] = "table",
        [PYTHON_FUNCTION] = "closure", [PYTHON_CODE] = "cache", [PYTHON_NUMPY_ARRAY] = "data"};
    Class *class = HASH_NODE(Class, names->classes, type->node.key);
    Addr base = type->node.key;

    if (class->members)
        return class;
    class->members = NEW_ARRAY_IN(names->classes.arena, PythonWord);
    for (unsigned level = 0; base && level < MOST_BASES; level++) {
        if (!type->kind || (python_field(TYPES, base, TYPE_FLAGS) & TYPE_IS_ON_HEAP))
            add_members(names, class->members, type->name, python_field(TYPES, base, TYPE_MEMBERS));
        base = python_field(TYPES, base, TYPE_BASE);
    }
    class->attributes = python_class(type->name, "attributes");
    class->contents = python_class(type->name, parts[type->kind]);
    class->shape = type->kind == PYTHON_NUMPY_ARRAY ? python_class(type->name, "shape") : NULL;
    return class;
}

typedef struct {
    PythonNames *names;
    const char *name;
} AttributeOwner;

static void name_attribute(Addr key, Addr place, void *data)
{
    const AttributeOwner *owner = data;
    Identifiers *identifiers = &owner->names->identifiers;

    name_word(owner->names, place,
              identifier_path(identifiers, owner->name, identifier_at(identifiers, key)));
}

/* A class or a function is better known by its own name than by its type's. NULL for a module,
 * whose attributes are roots. */
static const char *owner_name(PythonNames *names, Object object)
{
    const PythonType *itself;

    switch (object.type->kind) {
    case PYTHON_MODULE:
        return NULL;
    case PYTHON_TYPE:
        return (itself = python_type_at(TYPES, object.address)) ? itself->name : NULL;
    case PYTHON_FUNCTION:
        return identifier_of_function(&names->identifiers,
                                      python_read(READER, object.address, FUNCTION_CODE));
    default:
        return object.type->name;
    }
}

static void name_attributes(PythonNames *names, Object object)
{
    const Class *class = class_of(names, object.type);
    PythonTable table = python_attributes_of(READER, object.address, object.type);
    AttributeOwner owner = {names, table.keys ? owner_name(names, object) : NULL};

    for (size_t i = 0; i < array_size(class->members); i++) {
        const PythonWord *member = array_at(class->members, i);

        if (member->place < object.type->basic_size)
            name_word(names, object.address + member->place, member->name);
    }
    if (owner.name)
        python_each_entry(READER, table, name_attribute, &owner);
    if (table.keys && table.dict != object.address) {
        claim(names, (PythonPart){class->attributes, .start = table.dict});
        claim_table(names, class->attributes, table, object.address);
    }
}

/* A closure is a tuple of cells. Functions can share a cell, so it is the tuple that is named. */
static void name_function(PythonNames *names, Object function)
{
    Addr code = python_read(READER, function.address, FUNCTION_CODE);
    Addr closure = python_read(READER, function.address, FUNCTION_CLOSURE);
    Addr free_names = python_read(READER, code, CODE_FREE);
    size_t cells = python_tuple_size(READER, closure);
    size_t count = python_tuple_size(READER, free_names);

    if (python_read(READER, function.address, FUNCTION_DEFAULTS))
        name_word(
            names, function.address + READER->offsets[FUNCTION_DEFAULTS],
            identifier_path(&names->identifiers, owner_name(names, function), "__defaults__"));
    if (!cells || cells > count)
        return;
    claim(names, (PythonPart){class_of(names, function.type)->contents, .start = closure});
    for (size_t i = 0; i < cells; i++)
        name_word(names, python_tuple_place(READER, closure, i),
                  identifier_in_code(&names->identifiers, code,
                                     python_tuple_item(READER, free_names, count - cells + i)));
}

/* They are the items of a generator or, before 3.11, of a frame, whose type counts the first. From
 * 3.14 a frame's pointers have flags in their lowest bits. */
static void name_locals(PythonNames *names, Object object)
{
    Addr code = ROUND_DOWN(python_read(READER, object.address, OBJECT_CODE), WORD);
    Addr locals = python_read(READER, code, CODE_LOCALS);
    Addr first =
        object.address + object.type->basic_size - (object.type->kind == PYTHON_FRAME) * WORD;
    Block block;

    if (!TYPES->process->block_holding(TYPES->process, object.address, &block))
        return;
    for (size_t i = 0, count = python_tuple_size(READER, locals);
         i < count && first + i * WORD < block.start + block.size; i++)
        name_word(
            names, first + i * WORD,
            identifier_in_code(&names->identifiers, code, python_tuple_item(READER, locals, i)));
}

/* A view has only a pointer to its base's data. Integers may be addresses, and records may have
 * objects. */
static void name_array(PythonNames *names, Object array)
{
    enum { OWNS_DATA = 4 };
    const Class *class = class_of(names, array.type);
    Addr data = python_field(TYPES, array.address, ARRAY_DATA);
    Addr shape = python_field(TYPES, array.address, ARRAY_SHAPE);
    Addr base = python_field(TYPES, array.address, ARRAY_BASE);
    char kind =
        (char)python_field(TYPES, python_field(TYPES, array.address, ARRAY_DTYPE), DTYPE_KIND);

    if (python_field(TYPES, array.address, ARRAY_FLAGS) & OWNS_DATA)
        claim(names,
              (PythonPart){class->contents, data, kind && strchr("bfcmMSU", kind) ? data : ~(Addr)0,
                           .owner = array.address});
    claim(names, (PythonPart){class->shape, shape, shape, .owner = array.address});
    if (base)
        name_word(names, python_place(TYPES, array.address, ARRAY_BASE),
                  identifier_path(&names->identifiers, array.type->name, "base"));
}

/* Before 3.11, code keeps a dead frame and a cache, whose pointers hold nothing. */
static void claim_caches(PythonNames *names, Object code)
{
    for (ReaderField field = CODE_SPARE_FRAME; field <= CODE_CACHE; field++) {
        Addr start = READER->offsets[field] ? python_read(READER, code.address, field) : 0;

        claim(names, (PythonPart){class_of(names, code.type)->contents, start, start,
                                  .owner = code.address});
    }
}

static void name_object(PythonNames *names, Object object)
{
    PythonKind kind = object.type->kind;

    name_attributes(names, object);
    if (kind == PYTHON_MODULE)
        variables_add_module(names->variables, &names->identifiers, object.address);
    else if (kind == PYTHON_FUNCTION)
        name_function(names, object);
    else if (kind == (READER->layout.version.minor < 11 ? PYTHON_FRAME : PYTHON_GENERATOR))
        name_locals(names, object);
    else if (kind == PYTHON_CODE)
        claim_caches(names, object);
    else if (kind == PYTHON_NUMPY_ARRAY)
        name_array(names, object);
    /* Python never frees many of its types, and only their bases' weak lists lead to them. */
    else if (kind == PYTHON_WEAK_REFERENCE &&
             !python_is(READER, python_field(TYPES, object.address, WEAK_TARGET), PYTHON_TYPE))
        pass_over_word(names, python_place(TYPES, object.address, WEAK_TARGET));
}

/* A list does not clear the room that it has to spare. */
static void claim_contents(PythonNames *names, Object object)
{
    PythonKind kind = object.type->kind;

    if (kind != PYTHON_DICT && kind != PYTHON_LIST && kind != PYTHON_SET)
        return;

    const char *class = class_of(names, object.type)->contents;
    Addr items = python_field(TYPES, object.address, kind == PYTHON_SET ? SET_TABLE : LIST_ITEMS);
    Addr end = items + python_field(TYPES, object.address, LIST_SIZE) * WORD;

    if (kind == PYTHON_DICT)
        claim_table(names, class, python_table_of_dict(READER, object.address), 0);
    else
        claim(names, (PythonPart){class, items, kind == PYTHON_SET ? ~(Addr)0 : end,
                                  .owner = object.address});
}

static int scripts_first(const void *first, const void *second)
{
    return THREE_WAY(((const PythonVariable *)first)->root.thread,
                     ((const PythonVariable *)second)->root.thread);
}

/* Containers come last, since some dicts turn out to be attributes. */
void python_names_finish(PythonNames *names, PartVisitor visit, void *data)
{
    names->visit_part = visit;
    names->data = data;
    for (unsigned i = 0; i < names->objects.count; i++) {
        progress("naming Python's objects", i, names->objects.count);
        name_object(names, *TABLE_AT(Object, names->objects, i));
    }
    for (unsigned i = 0; i < names->objects.count; i++)
        claim_contents(names, *TABLE_AT(Object, names->objects, i));
    table_destroy(&names->objects);
    if (READER->layout.version.is_known)
        variables_add_locals(names->variables, &names->identifiers);
    for (size_t i = 0; i < array_size(names->variables); i++)
        pass_over_word(names, ARRAY_AT(PythonVariable, names->variables, i)->place);
    array_sort(names->variables, scripts_first);
    ARRAY_SORT_BY(PythonWord, names->words, place);
}

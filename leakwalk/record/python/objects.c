#include "record/python/objects.h"

#include "core/base/text.h"
#include "core/model/python_classes.h"

/* An object's header ends with its type. Before that comes its count of references. */
enum { OBJECT_TYPE = -1 };

#define TYPE_IS_METACLASS (1UL << 31)

/* The collector's links, and an instance's attributes, come before the object. */
enum { LONGEST_PREFIX = 4, LONGEST_HEADER = 5 };

#define WORD ((size_t)process->word_bytes)

/* A free-threaded header starts with the owning thread, and 8 bytes of flags and its own count. */
static unsigned header_words(const PythonTypes *types)
{
    return types->is_free_threaded ? 3 + 8 / types->process->word_bytes : 2;
}

Addr python_place(const PythonTypes *types, Addr object, int word)
{
    return object + (Addr)((int)header_words(types) + word) * types->process->word_bytes;
}

Addr python_field(const PythonTypes *types, Addr object, int word)
{
    Process *process = types->process;

    return object % WORD ? 0 : process_word(process, python_place(types, object, word));
}

static const char *name_of(const PythonTypes *types, Addr type)
{
    enum { LONGEST_NAME = 1000 };

    return process_string(types->process, python_field(types, type, TYPE_NAME), LONGEST_NAME);
}

/* The type of a type is a metaclass, and the last of those is its own type. */
static bool is_type(const PythonTypes *types, Addr object)
{
    enum { MOST_METACLASSES = 4 };

    for (unsigned level = 0; level <= MOST_METACLASSES; level++) {
        Addr type = python_field(types, object, OBJECT_TYPE);

        if (!type || !(python_field(types, type, TYPE_FLAGS) & TYPE_IS_METACLASS))
            return false;
        if (type == object)
            return name_of(types, type) == text_intern("type");
        object = type;
    }
    return false;
}

static PythonKind kind_named(const char *name)
{
    static const struct {
        const char *pattern;
        PythonKind kind;
    } kinds[] = {{"str", PYTHON_STRING},
                 {"bytes", PYTHON_BYTES},
                 {"tuple", PYTHON_TUPLE},
                 {"list", PYTHON_LIST},
                 {"dict", PYTHON_DICT},
                 {"set", PYTHON_SET},
                 {"frozenset", PYTHON_SET},
                 {"type", PYTHON_TYPE},
                 {"module", PYTHON_MODULE},
                 {"function", PYTHON_FUNCTION},
                 {"code", PYTHON_CODE},
                 {"cell", PYTHON_CELL},
                 {"frame", PYTHON_FRAME},
                 {"generator", PYTHON_GENERATOR},
                 {"async_generator", PYTHON_GENERATOR},
                 {"coroutine", PYTHON_GENERATOR},
                 {"weakref*", PYTHON_WEAK_REFERENCE},
                 {"weak*proxy", PYTHON_WEAK_REFERENCE},
                 {"numpy.ndarray", PYTHON_NUMPY_ARRAY}};

    for (unsigned i = 0; name && i < COUNT_OF(kinds); i++) {
        if (text_matches(name, kinds[i].pattern))
            return kinds[i].kind;
    }
    return PYTHON_OTHER;
}

/* A script's class can have any name, so only a type that is compiled in counts. */
static void find_kind(const PythonTypes *types, PythonType *type)
{
    Addr base = type->node.key;

    for (unsigned level = 0; base && !type->kind && level < MOST_BASES; level++) {
        if (!(python_field(types, base, TYPE_FLAGS) & TYPE_IS_ON_HEAP))
            type->kind = kind_named(name_of(types, base));
        type->kinds_size = python_field(types, base, TYPE_BASIC_SIZE);
        base = python_field(types, base, TYPE_BASE);
    }
}

static const PythonType *add_type(PythonTypes *types, Addr address)
{
    const char *name = is_type(types, address) ? name_of(types, address) : NULL;

    if (!name)
        return NULL;

    PythonType *type = HASH_NODE(PythonType, types->all, address);

    types->knows_build = true;
    type->name = name;
    type->basic_size = python_field(types, address, TYPE_BASIC_SIZE);
    type->flags = python_field(types, address, TYPE_FLAGS);
    type->item_size = python_field(types, address, TYPE_ITEM_SIZE);
    type->dict_offset = python_field(types, address, TYPE_DICT_OFFSET);
    find_kind(types, type);
    type->class =
        type->kind == PYTHON_CELL ? python_class("closure", "cell") : python_class(name, NULL);
    return type;
}

const PythonType *python_type_at(PythonTypes *types, Addr type)
{
    const PythonType **recent = &types->recent[type / 16 % RECENT_TYPES];

    if (*recent && (*recent)->node.key == type)
        return *recent;

    const PythonType *found = hash_find(&types->all, type) ?: (void *)add_type(types, type);

    return found ? *recent = found : NULL;
}

const PythonType *python_type_of(PythonTypes *types, Addr object)
{
    return object ? python_type_at(types, python_field(types, object, OBJECT_TYPE)) : NULL;
}

static bool is_pointer(Process *process, Addr word)
{
    return word % WORD == 0 && process->read(process, word, &(Addr){0}, WORD);
}

/* An object on a free list has no references. And what comes before a type may be a pointer: in a
 * list's items, or in a block that was an object's once. */
static bool is_count(Process *process, Addr word)
{
    const uint64_t immortal = 1U << 31;
    const uint64_t flags = 0xffffULL << 48; /* From 3.14, an immortal object has some. */
    uint64_t count = word & immortal ? word & ~flags : word;

    return count && count == (uint32_t)count && !is_pointer(process, word);
}

/* From 3.12, the interpreter leaves such objects behind as it ends. */
bool python_is_immortal(Process *process, const Block *block)
{
    Addr count = process_word(process, block->start);

    return (uint32_t)count >= (WORD == 8 ? 1U << 31 : 1U << 29) && is_count(process, count);
}

/* In a free-threaded build, the other threads' count has two bits of flags below it. */
static bool has_references(const PythonTypes *types, const uint8_t *header)
{
    Process *process = types->process;
    Addr count = word_from(header + (header_words(types) - 2) * WORD, WORD);

    return types->is_free_threaded
               ? (word_from(header + WORD + 4, 4) || count >> 2) && !is_pointer(process, count)
               : is_count(process, count);
}

/* A free-threaded build's collector has no links, so there only attributes make a prefix. */
static bool prefix_fits(const PythonTypes *types, const PythonType *type, unsigned prefix)
{
    bool is_collected = type->flags & TYPE_IS_COLLECTED;

    return types->is_free_threaded ? !prefix || (prefix == 2 && is_collected)
                                   : is_collected == (prefix != 0);
}

/* Most strings are stored in a form that is shorter than their type says. */
static const PythonType *object_in_build(PythonTypes *types, const Block *block, Addr *object)
{
    Process *process = types->process;
    unsigned header = header_words(types);
    uint8_t bytes[(LONGEST_PREFIX + LONGEST_HEADER) * sizeof(Addr)];
    size_t count = MIN(block->size / WORD, LONGEST_PREFIX + header);

    if (block->start % WORD || !process->read(process, block->start, bytes, count * WORD))
        return NULL;
    for (unsigned prefix = 0; prefix + header <= count; prefix += prefix ? 1 : 2) {
        const uint8_t *start = bytes + prefix * WORD;
        const PythonType *type =
            python_type_at(types, word_from(start + (header - 1) * WORD, WORD));

        if (type && prefix_fits(types, type, prefix) && has_references(types, start) &&
            (type->kind == PYTHON_STRING || type->basic_size <= block->size - prefix * WORD)) {
            *object = block->start + prefix * WORD;
            return type;
        }
    }
    return NULL;
}

const PythonType *python_object_in(PythonTypes *types, const Block *block, Addr *object)
{
    const PythonType *type = object_in_build(types, block, object);

    if (types->knows_build)
        return type;
    types->is_free_threaded = !types->is_free_threaded;
    return object_in_build(types, block, object);
}

/* The collector's first link is 0 in an object that it does not track. */
Addr python_spare_tuple_in(PythonTypes *types, const Block *block)
{
    enum { LINKS = 2, MOST_ITEMS = 20, MOST_WORDS = 28 };
    Process *process = types->process;
    Addr object = block->start + LINKS * WORD;

    if (!types->knows_build || types->is_free_threaded || block->size > MOST_WORDS * WORD ||
        block->size < (LINKS + header_words(types) + 2) * WORD ||
        process_word(process, block->start))
        return 0;

    const PythonType *type = python_type_of(types, object);

    return type && type->kind == PYTHON_TUPLE && !(type->flags & TYPE_IS_ON_HEAP) &&
                   python_field(types, object, 0) - 1 < MOST_ITEMS
               ? object
               : 0;
}

/* A node is a pointer to the next and one to the previous, whose lowest bits are flags. */
bool python_is_collectors_link(Process *process, Addr address, Addr word)
{
    const Addr flags = 3;
    uint8_t node[2 * sizeof(Addr)];

    return process->read(process, word & ~flags, node, 2 * WORD) &&
           ((word_from(node + WORD, WORD) & ~flags) == address ||
            word_from(node, WORD) == address - WORD);
}

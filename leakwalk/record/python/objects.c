#include "record/python/objects.h"

#include "core/base/text.h"

/* A type's fields, by their distance in words from the last of an object's header, which is its
 * pointer to its type. Before that comes its count of references. */
enum { TYPE, NAME = 2, BASIC_SIZE, FLAGS = 20 };

#define FLAG_COLLECTED (1UL << 14)
#define FLAG_STRING (1UL << 28)
#define FLAG_TYPE (1UL << 31)

/* The collector's links, and an instance's attributes, come before the object. */
enum { LONGEST_PREFIX = 4, LONGEST_HEADER = 5 };

typedef struct PythonType PythonType;

#define WORD ((size_t)process->word_bytes)

/* A free-threaded header starts with the owning thread, and 8 bytes of flags and its own count. */
static unsigned header_words(const PythonTypes *types)
{
    return types->is_free_threaded ? 3 + 8 / types->process->word_bytes : 2;
}

static Addr field(const PythonTypes *types, Addr object, unsigned place)
{
    Process *process = types->process;

    return object % WORD ? 0
                         : process_word(process, object + (header_words(types) - 1 + place) * WORD);
}

/* The type of a type is a metaclass, and the last of those is its own type. */
static bool is_type(const PythonTypes *types, Addr object)
{
    enum { MOST_METACLASSES = 4 };

    for (unsigned level = 0; level <= MOST_METACLASSES; level++) {
        Addr type = field(types, object, TYPE);

        if (!type || !(field(types, type, FLAGS) & FLAG_TYPE))
            return false;
        if (type == object)
            return process_string(types->process, field(types, type, NAME), sizeof "type") ==
                   text_intern("type");
        object = type;
    }
    return false;
}

static const PythonType *look_up(PythonTypes *types, Addr address)
{
    enum { LONGEST_NAME = 1000 };
    Process *process = types->process;
    PythonType *type = &types->recent[address / 16 % COUNT_OF(types->recent)];
    static const PythonType none;

    if (type->address == address)
        return type;
    const char *name = is_type(types, address)
                           ? process_string(process, field(types, address, NAME), LONGEST_NAME)
                           : NULL;
    if (!name)
        return &none;
    types->knows_build = true;
    /* Most strings are stored in a form that is shorter than their type says. */
    Addr flags = field(types, address, FLAGS);
    *type = (PythonType){address, text_format("Python %s", name),
                         flags & FLAG_STRING ? 0 : field(types, address, BASIC_SIZE),
                         (flags & FLAG_COLLECTED) != 0};
    return type;
}

/* An object on a free list has no references. And what comes before a type may be a pointer: in a
 * list's items, or in a block that was an object's once. */
static bool is_count(Process *process, Addr word)
{
    const uint64_t immortal = 1U << 31;
    const uint64_t flags = 0xffffULL << 48; /* From 3.14, an immortal object has some. */
    uint64_t count = word & immortal ? word & ~flags : word;

    return count && count == (uint32_t)count &&
           !(word % WORD == 0 && process->read(process, word, &(Addr){0}, WORD));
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

    return types->is_free_threaded ? word_from(header + WORD + 4, 4) || count >> 2
                                   : is_count(process, count);
}

/* A free-threaded build's collector has no links, so there only attributes make a prefix. */
static const char *class_in_build(PythonTypes *types, const Block *block)
{
    Process *process = types->process;
    unsigned header = header_words(types);
    uint8_t bytes[(LONGEST_PREFIX + LONGEST_HEADER) * sizeof(Addr)];
    size_t count = MIN(block->size / WORD, LONGEST_PREFIX + header);

    if (!process->read(process, block->start, bytes, count * WORD))
        return NULL;
    for (unsigned prefix = 0; prefix + header <= count; prefix += prefix ? 1 : 2) {
        const uint8_t *object = bytes + prefix * WORD;
        const PythonType *type = look_up(types, word_from(object + (header - 1) * WORD, WORD));
        bool prefix_fits = types->is_free_threaded ? !prefix || (prefix == 2 && type->is_collected)
                                                   : type->is_collected == (prefix != 0);

        if (type->class && prefix_fits && has_references(types, object) &&
            prefix * WORD + type->least_size <= block->size)
            return type->class;
    }
    return NULL;
}

const char *python_class_of(PythonTypes *types, const Block *block)
{
    const char *class = class_in_build(types, block);

    if (types->knows_build)
        return class;
    types->is_free_threaded = !types->is_free_threaded;
    return class_in_build(types, block);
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

#include "record/scan/python.h"

#include "core/base/text.h"

/* Fields, by their place in words: of any object, and then of a type. */
enum { REFERENCES, TYPE, OBJECT_WORDS, NAME = 3, BASIC_SIZE, FLAGS = 21 };

#define FLAG_COLLECTED (1UL << 14)
#define FLAG_STRING (1UL << 28)
#define FLAG_TYPE (1UL << 31)

/* The collector's links, and an instance's attributes, come before the object. */
enum { LONGEST_PREFIX = 4 };

typedef struct PythonType PythonType;

#define WORD ((size_t)process->word_bytes)

static Addr field(Process *process, Addr object, unsigned place)
{
    return object % WORD == 0 ? process_word(process, object + place * WORD) : 0;
}

/* The type of a type is a metaclass, and the last of those is its own type. */
static bool is_type(Process *process, Addr object)
{
    enum { MOST_METACLASSES = 4 };

    for (unsigned level = 0; level <= MOST_METACLASSES; level++) {
        Addr type = field(process, object, TYPE);

        if (!type || !(field(process, type, FLAGS) & FLAG_TYPE))
            return false;
        if (type == object)
            return process_string(process, field(process, type, NAME), sizeof "type") ==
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
    const char *name = is_type(process, address)
                           ? process_string(process, field(process, address, NAME), LONGEST_NAME)
                           : NULL;
    if (!name)
        return &none;
    /* Most strings are stored in a form that is shorter than their type says. */
    Addr flags = field(process, address, FLAGS);
    *type = (PythonType){address, text_format("Python %s", name),
                         flags & FLAG_STRING ? 0 : field(process, address, BASIC_SIZE),
                         (flags & FLAG_COLLECTED) != 0};
    return type;
}

/* An object on a free list has no references. And what comes before a type may be a pointer: in a
 * list's items, or in a block that was an object's once. */
static bool is_count(Process *process, Addr word)
{
    return word && word == (uint32_t)word &&
           !(word % WORD == 0 && process->read(process, word, &(Addr){0}, WORD));
}

const char *python_class_of(PythonTypes *types, const Block *block)
{
    Process *process = types->process;
    uint8_t bytes[(LONGEST_PREFIX + OBJECT_WORDS) * sizeof(Addr)];
    size_t count = MIN(block->size / WORD, LONGEST_PREFIX + OBJECT_WORDS);

    if (!process->read(process, block->start, bytes, count * WORD))
        return NULL;
    for (unsigned prefix = 0; prefix + OBJECT_WORDS <= count; prefix += prefix ? 1 : 2) {
        const uint8_t *object = bytes + prefix * WORD;
        const PythonType *type = look_up(types, word_from(object + TYPE * WORD, WORD));

        if (type->class && type->is_collected == (prefix != 0) &&
            is_count(process, word_from(object + REFERENCES * WORD, WORD)) &&
            prefix * WORD + type->least_size <= block->size)
            return type->class;
    }
    return NULL;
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

#include "record/scan/python.h"

#include "core/base/text.h"
#include "record/process/memory.h"

/* Fields, by their place in words: of any object, and then of a type. */
enum { REFERENCES, TYPE, OBJECT_WORDS, NAME = 3, BASIC_SIZE, FLAGS = 21 };

#define FLAG_COLLECTED (1UL << 14)
#define FLAG_STRING (1UL << 28)
#define FLAG_TYPE (1UL << 31)

/* The collector's links, and an instance's attributes, come before the object. */
enum { LONGEST_PREFIX = 4 };

typedef struct PythonType PythonType;

bool python_is_present;

static Addr field(Addr object, unsigned place)
{
    return IS_WORD_ALIGNED(object) ? memory_word(object + place * sizeof(Addr)) : 0;
}

/* The type of a type is a metaclass, and the last of those is its own type. */
static bool is_type(Addr object)
{
    enum { MOST_METACLASSES = 4 };

    for (unsigned level = 0; level <= MOST_METACLASSES; level++) {
        Addr type = field(object, TYPE);

        if (!type || !(field(type, FLAGS) & FLAG_TYPE))
            return false;
        if (type == object)
            return memory_string(field(type, NAME), sizeof "type") == text_intern("type");
        object = type;
    }
    return false;
}

static const PythonType *look_up(PythonTypes *types, Addr address)
{
    enum { LONGEST_NAME = 1000 };
    PythonType *type = &types->recent[address / (2 * sizeof(Addr)) % COUNT_OF(types->recent)];
    static const PythonType none;

    if (type->address == address)
        return type;
    const char *name = is_type(address) ? memory_string(field(address, NAME), LONGEST_NAME) : NULL;
    if (!name)
        return &none;
    /* Most strings are stored in a form that is shorter than their type says. */
    Addr flags = field(address, FLAGS);
    *type = (PythonType){address, text_format("Python %s", name),
                         flags & FLAG_STRING ? 0 : field(address, BASIC_SIZE),
                         (flags & FLAG_COLLECTED) != 0};
    return type;
}

/* An object on a free list has no references. And what comes before a type may be a pointer: in a
 * list's items, or in a block that was an object's once. */
static bool is_count(Addr word)
{
    return word && word == (uint32_t)word &&
           !(IS_WORD_ALIGNED(word) && memory_read(word, &(Addr){0}, sizeof(Addr)));
}

const char *python_class_of(PythonTypes *types, const Block *block)
{
    Addr words[LONGEST_PREFIX + OBJECT_WORDS];
    size_t count = MIN(block->size / sizeof(Addr), COUNT_OF(words));

    if (!memory_read(block->start, words, count * sizeof(Addr)))
        return NULL;
    for (unsigned prefix = 0; prefix + OBJECT_WORDS <= count; prefix += prefix ? 1 : 2) {
        const Addr *object = words + prefix;
        const PythonType *type = look_up(types, object[TYPE]);

        if (type->class && type->is_collected == (prefix != 0) && is_count(object[REFERENCES]) &&
            prefix * sizeof(Addr) + type->least_size <= block->size)
            return type->class;
    }
    return NULL;
}

/* A node is a pointer to the next and one to the previous, whose lowest bits are flags. */
bool python_is_collectors_link(const Addr *word)
{
    const Addr flags = 3;
    Addr node[2];

    return memory_read(*word & ~flags, node, sizeof node) &&
           ((node[1] & ~flags) == (Addr)word || node[0] == (Addr)(word - 1));
}

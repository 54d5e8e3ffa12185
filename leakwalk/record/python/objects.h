/* CPython's objects, known by their pointers to their types. It needs no symbols, and reads only
 * fields that have had the same places in all of Python 3, or in all its free-threaded builds. */
#pragma once

#include "record/observed/process.h"

/* A program that has CPython has this. */
#define SYMBOL_OF_PYTHON "PyEval_EvalCode"

/* The built-in types that matter to a chain. A subclass has the kind of its base. */
typedef enum {
    PYTHON_OTHER,
    PYTHON_STRING,
    PYTHON_BYTES,
    PYTHON_TUPLE,
    PYTHON_LIST,
    PYTHON_DICT,
    PYTHON_SET,
    PYTHON_TYPE,
    PYTHON_MODULE,
    PYTHON_FUNCTION,
    PYTHON_CODE,
    PYTHON_CELL,
    PYTHON_FRAME,
    PYTHON_GENERATOR, /* Or a coroutine. */
    PYTHON_WEAK_REFERENCE,
    PYTHON_NUMPY_ARRAY,
    PYTHON_KINDS
} PythonKind;

/* A type's fields, by their distance in words from the end of an object's header. */
enum {
    TYPE_NAME = 1,
    TYPE_BASIC_SIZE,
    TYPE_ITEM_SIZE,
    TYPE_FLAGS = 19,
    TYPE_MEMBERS = 28,
    TYPE_BASE = 30,
    TYPE_DICT_OFFSET = 34
};

#define TYPE_HAS_INLINE_VALUES (1UL << 2)
#define TYPE_HAS_MANAGED_DICT (1UL << 4)
#define TYPE_IS_ON_HEAP (1UL << 9)
#define TYPE_IS_COLLECTED (1UL << 14)

/* Bases are followed no further, since a damaged heap could have a circle of them. */
enum { MOST_BASES = 64 };

typedef struct {
    HashNode node;            /* Keyed by its address. */
    const char *name, *class; /* Interned. The second has "Python " before the first. */
    PythonKind kind;
    size_t basic_size, kinds_size; /* Of its objects, and of those of that built-in type. */
    size_t item_size, dict_offset;
    Addr flags;
} PythonType;

enum { RECENT_TYPES = 1024 };

/* What one scan has learnt. It starts with only its process, and the arena of its table. */
typedef struct {
    Process *process;
    HashTable all;
    bool knows_build, is_free_threaded; /* The first type that is found tells which. */
    const PythonType *recent[RECENT_TYPES];
} PythonTypes;

/* The type of the object in a block, and where that starts. NULL if the block holds none. */
const PythonType *python_object_in(PythonTypes *types, const Block *block, Addr *object);

/* The rest need the build to be known. This gives the address of a dead tuple that the interpreter
 * keeps to use again, if that is what a block with no object has, and otherwise 0. */
Addr python_spare_tuple_in(PythonTypes *types, const Block *block);

/* These two give NULL for anything else. */
const PythonType *python_type_at(PythonTypes *types, Addr type);
const PythonType *python_type_of(PythonTypes *types, Addr object);

/* The address of one of the words that follow an object's header, and that word or else 0. */
Addr python_place(const PythonTypes *types, Addr object, int word);
Addr python_field(const PythonTypes *types, Addr object, int word);

/* Whether a word is a link in one of the lists by which the cycle collector finds every container.
 * Such a link keeps nothing alive. */
bool python_is_collectors_link(Process *process, Addr address, Addr word);

/* Whether a block starts with a count of references that never falls. */
bool python_is_immortal(Process *process, const Block *block);

/* Reads CPython's strings, tuples, dicts and instances, in the versions that are known.
 *
 * Nothing that it reads is trusted: the heap may be damaged, or changing. */
#pragma once

#include "record/python/code.h"
#include "record/python/objects.h"

/* The fields whose places depend on the version. Each is 0 in a version that lacks it. */
typedef enum {
    TUPLE_ITEMS,
    CLASS_SHARED_KEYS,
    FUNCTION_CODE,
    FUNCTION_DEFAULTS,
    FUNCTION_CLOSURE,
    CODE_NAMES,  /* Of the globals and the attributes that it uses. */
    CODE_LOCALS, /* Their names. */
    CODE_FREE,   /* Names that end with those of its closure. */
    CODE_SPARE_FRAME,
    CODE_CACHE,
    OBJECT_CODE, /* Of a generator or, before 3.11, of a frame. */
    FRAME_LOCALS,
    READER_FIELDS
} ReaderField;

typedef struct {
    PythonTypes types;
    PythonLayout layout;
    unsigned offsets[READER_FIELDS];
} PythonReader;

/* In the arena. Only its `types` can be used unless its version is known. */
PythonReader *python_reader(Process *process, Arena *arena);

static inline Addr python_read(const PythonReader *reader, Addr object, ReaderField field)
{
    return object ? process_word(reader->types.process, object + reader->offsets[field]) : 0;
}

bool python_is(PythonReader *reader, Addr object, PythonKind kind);

/* A string's text in UTF-8, cut to fit. It is not interned, since it may be content. */
typedef struct {
    char text[1024];
} PythonText;

/* False if it is no string, or is empty. */
bool python_string(PythonReader *reader, Addr string, PythonText *text);

/* Takes the bounds of an object's block, and leaves out what cannot have its pointers. */
void python_narrow_to_pointers(const PythonReader *reader, Addr object, const PythonType *type,
                               Addr *start, Addr *end);

/* The size is 0 for anything but a tuple. */
size_t python_tuple_size(PythonReader *reader, Addr tuple);
Addr python_tuple_place(const PythonReader *reader, Addr tuple, size_t index);
Addr python_tuple_item(const PythonReader *reader, Addr tuple, size_t index);

/* The entries of a dict, or the attributes of an instance. */
typedef struct {
    Addr dict;      /* Or 0, for an instance that has not needed one. */
    Addr keys;      /* The table, or 0. */
    Addr values;    /* 0 if they are in the table, which is otherwise its class's. */
    bool is_inline; /* They are within the instance. */
} PythonTable;

PythonTable python_table_of_dict(PythonReader *reader, Addr dict);
PythonTable python_attributes_of(PythonReader *reader, Addr object, const PythonType *type);

/* Where its last value ends. It must have keys. */
Addr python_table_end(const PythonReader *reader, PythonTable table);

/* `place` is the address of the word that has the key's value. */
typedef void (*EntryVisitor)(Addr key, Addr place, void *data);
void python_each_entry(PythonReader *reader, PythonTable table, EntryVisitor visit, void *data);

/* The value of an attribute that is in an object's own table, or 0. O(attributes). */
Addr python_attribute(PythonReader *reader, Addr object, const char *name);

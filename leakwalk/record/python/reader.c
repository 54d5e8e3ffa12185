#include "record/python/reader.h"

// clang-format off
static const PythonOffset rows[] = {
    PYTHON_OFFSET(TUPLE_ITEMS, 9, 13, WITH_GIL, 12, 24, PyTupleObject, ob_item),
    PYTHON_OFFSET(TUPLE_ITEMS, 14, 14, WITH_GIL, 16, 32, PyTupleObject, ob_item),
    PYTHON_OFFSET(TUPLE_ITEMS, 13, 13, FREE_THREADED, 24, 40, PyTupleObject, ob_item),
    PYTHON_OFFSET(TUPLE_ITEMS, 14, 14, FREE_THREADED, 28, 48, PyTupleObject, ob_item),
    PYTHON_OFFSET(CLASS_SHARED_KEYS, 11, 11, WITH_GIL, 436, 872, PyHeapTypeObject, ht_cached_keys),
    PYTHON_OFFSET(CLASS_SHARED_KEYS, 12, 14, WITH_GIL, 440, 880, PyHeapTypeObject, ht_cached_keys),
    PYTHON_OFFSET(CLASS_SHARED_KEYS, 13, 14, FREE_THREADED, 452, 896, PyHeapTypeObject, ht_cached_keys),
    PYTHON_OFFSET(FUNCTION_CODE, 9, 9, WITH_GIL, 8, 16, PyFunctionObject, func_code),
    PYTHON_OFFSET(FUNCTION_CODE, 10, 14, WITH_GIL, 24, 48, PyFunctionObject, func_code),
    PYTHON_OFFSET(FUNCTION_CODE, 13, 14, FREE_THREADED, 36, 64, PyFunctionObject, func_code),
    PYTHON_OFFSET(FUNCTION_DEFAULTS, 9, 9, WITH_GIL, 16, 32, PyFunctionObject, func_defaults),
    PYTHON_OFFSET(FUNCTION_DEFAULTS, 10, 14, WITH_GIL, 28, 56, PyFunctionObject, func_defaults),
    PYTHON_OFFSET(FUNCTION_DEFAULTS, 13, 14, FREE_THREADED, 40, 72, PyFunctionObject, func_defaults),
    PYTHON_OFFSET(FUNCTION_CLOSURE, 9, 9, WITH_GIL, 24, 48, PyFunctionObject, func_closure),
    PYTHON_OFFSET(FUNCTION_CLOSURE, 10, 14, WITH_GIL, 36, 72, PyFunctionObject, func_closure),
    PYTHON_OFFSET(FUNCTION_CLOSURE, 13, 14, FREE_THREADED, 48, 88, PyFunctionObject, func_closure),
    PYTHON_OFFSET(CODE_NAMES, 9, 10, WITH_GIL, 44, 64, PyCodeObject, co_names),
    PYTHON_OFFSET(CODE_NAMES, 11, 14, WITH_GIL, 16, 32, PyCodeObject, co_names),
    PYTHON_OFFSET(CODE_NAMES, 13, 14, FREE_THREADED, 28, 48, PyCodeObject, co_names),
    PYTHON_OFFSET(CODE_LOCALS, 9, 10, WITH_GIL, 48, 72, PyCodeObject, co_varnames),
    PYTHON_OFFSET(CODE_LOCALS, 11, 14, WITH_GIL, 72, 96, PyCodeObject, co_localsplusnames),
    PYTHON_OFFSET(CODE_LOCALS, 13, 14, FREE_THREADED, 84, 112, PyCodeObject, co_localsplusnames),
    PYTHON_OFFSET(CODE_FREE, 9, 10, WITH_GIL, 52, 80, PyCodeObject, co_freevars),
    PYTHON_OFFSET(CODE_SPARE_FRAME, 9, 10, WITH_GIL, 76, 128, PyCodeObject, co_zombieframe),
    PYTHON_OFFSET(CODE_CACHE, 9, 10, WITH_GIL, 92, 160, PyCodeObject, co_opcache),
    PYTHON_OFFSET(OBJECT_CODE, 9, 10, WITH_GIL, 16, 32, PyFrameObject, f_code),
    PYTHON_OFFSET(OBJECT_CODE, 11, 11, WITH_GIL, 8, 16, PyGenObject, gi_code),
    PYTHON_OFFSET(OBJECT_CODE, 12, 14, WITH_GIL, 36, 72, PyGenObject, gi_iframe),
    PYTHON_OFFSET(OBJECT_CODE, 13, 14, FREE_THREADED, 48, 88, PyGenObject, gi_iframe),
    PYTHON_OFFSET(FRAME_LOCALS, 9, 9, WITH_GIL, 308, 360, PyFrameObject, f_localsplus),
    PYTHON_OFFSET(FRAME_LOCALS, 10, 10, WITH_GIL, 308, 352, PyFrameObject, f_localsplus),
    PYTHON_OFFSET(FRAME_LOCALS, 11, 12, WITH_GIL, 40, 72, _PyInterpreterFrame, localsplus),
    PYTHON_PUBLISHED(FRAME_LOCALS, 13, 13, 256, interpreter_frame.localsplus),
    PYTHON_PUBLISHED(FRAME_LOCALS, 14, 14, 280, interpreter_frame.localsplus),
};
// clang-format on

#define WORD ((size_t)reader->layout.image.word_bytes)

static Addr word_at(const PythonReader *reader, Addr address)
{
    return process_word(reader->types.process, address);
}

static Addr find(const PythonImage *image, const char *symbol)
{
    return ((const Process *)image->data)->find_symbol(symbol);
}

static bool read_bytes(const PythonImage *image, Addr start, void *copy, size_t count)
{
    Process *process = (Process *)image->data;

    return process->read(process, start, copy, count);
}

PythonReader *python_reader(Process *process, Arena *arena)
{
    PythonReader *reader = NEW_IN(arena, PythonReader, 1);
    PythonLayout *layout = &reader->layout;

    reader->types.process = process;
    reader->types.all.arena = arena;
    python_layout_find(layout, &(PythonImage){find, read_bytes, process, process->word_bytes});
    layout->version.is_known =
        layout->version.is_known &&
        python_offsets(&layout->image, &layout->version, rows, COUNT_OF(rows), reader->offsets);
    if (layout->version.is_known) {
        reader->types.knows_build = true;
        reader->types.is_free_threaded = layout->version.is_free_threaded;
        reader->offsets[CODE_FREE] = reader->offsets[CODE_FREE] ?: reader->offsets[CODE_LOCALS];
    }
    return reader;
}

bool python_is(PythonReader *reader, Addr object, PythonKind kind)
{
    const PythonType *type = python_type_of(&reader->types, object);

    return type && type->kind == kind;
}

bool python_string(PythonReader *reader, Addr string, PythonText *text)
{
    if (!python_is(reader, string, PYTHON_STRING))
        return false;
    python_read_text(&reader->layout, string, text->text, sizeof text->text);
    return *text->text;
}

/* Where it ends, as far as its type and its header tell. The first byte of inline values says how
 * many there is room for. */
static Addr end_of_object(const PythonReader *reader, Addr object, const PythonType *type)
{
    size_t items = type->item_size || type->kind == PYTHON_STRING
                       ? python_field(&reader->types, object, 0)
                       : 0;
    Addr end = object + type->basic_size;

    if (reader->layout.version.minor >= 13 && (type->flags & TYPE_HAS_INLINE_VALUES))
        return end + (1 + (uint8_t)word_at(reader, end)) * WORD;
    if (type->flags & TYPE_IS_ON_HEAP)
        return type->item_size ? 0 : end;
    if (type->kind == PYTHON_STRING)
        return python_text_start(&reader->layout, object) + items + 1;
    return !type->item_size || type->kind == PYTHON_BYTES || type->kind == PYTHON_TUPLE
               ? end + items * type->item_size
               : 0;
}

/* If the block is much larger, an extension has given the object more room, or it is none. */
void python_narrow_to_pointers(const PythonReader *reader, Addr object, const PythonType *type,
                               Addr *start, Addr *end)
{
    enum { MOST_ROUNDING = 24 };
    Addr last = end_of_object(reader, object, type);

    if (*end - last > MOST_ROUNDING)
        return;
    *end = last;
    /* A string's state has padding, which is never written. */
    if (type->kind == PYTHON_STRING && !(type->flags & TYPE_IS_ON_HEAP)) {
        *start = object + reader->layout.at[TEXT_STATE] + WORD;
        *end = python_text_start(&reader->layout, object);
    }
}

/* No code has more names. */
size_t python_tuple_size(PythonReader *reader, Addr tuple)
{
    enum { MOST_ITEMS = 1 << 20 };
    size_t size = python_field(&reader->types, tuple, 0);

    return size <= MOST_ITEMS && python_is(reader, tuple, PYTHON_TUPLE) ? size : 0;
}

Addr python_tuple_place(const PythonReader *reader, Addr tuple, size_t index)
{
    return tuple + reader->offsets[TUPLE_ITEMS] + index * WORD;
}

Addr python_tuple_item(const PythonReader *reader, Addr tuple, size_t index)
{
    return word_at(reader, python_tuple_place(reader, tuple, index));
}

/* From 3.13 four bytes come first, of which the third says whether they are inline. */
static PythonTable table_with(const PythonReader *reader, Addr dict, Addr keys, Addr values)
{
    if (!values || reader->layout.version.minor < 13)
        return (PythonTable){dict, keys, values, false};
    return (PythonTable){dict, keys, values + WORD, (uint8_t)(word_at(reader, values) >> 16) != 0};
}

/* They are its last two fields, whose places differ between x86 and ARM. */
PythonTable python_table_of_dict(PythonReader *reader, Addr dict)
{
    const PythonType *type = python_type_of(&reader->types, dict);

    if (!type || type->kind != PYTHON_DICT)
        return (PythonTable){0};
    return table_with(reader, dict, word_at(reader, dict + type->kinds_size - 2 * WORD),
                      word_at(reader, dict + type->kinds_size - WORD));
}

/* From 3.11 an instance has its dict before its header, and until it needs one only the values.
 * 3.11 has a pointer to those beside it, 3.12 in its place, and later versions the values
 * themselves after the object. */
static PythonTable managed_attributes(PythonReader *reader, Addr object, const PythonType *type)
{
    enum { IS_VALID = 1 << 24 };
    unsigned minor = reader->layout.version.minor;
    Addr dict = word_at(reader, object - (reader->layout.version.is_free_threaded ? 1 : 3) * WORD);
    Addr values = 0;

    if (minor == 11)
        values = word_at(reader, object - 4 * WORD);
    else if (minor == 12 && dict % 2)
        values = dict + 1;
    else if (minor >= 13 && !dict && (type->flags & TYPE_HAS_INLINE_VALUES) &&
             (word_at(reader, object + type->basic_size) & IS_VALID))
        values = object + type->basic_size;
    return values ? table_with(reader, 0, python_read(reader, type->node.key, CLASS_SHARED_KEYS),
                               values)
                  : python_table_of_dict(reader, dict);
}

PythonTable python_attributes_of(PythonReader *reader, Addr object, const PythonType *type)
{
    if (reader->layout.version.minor >= 11 && (type->flags & TYPE_HAS_MANAGED_DICT))
        return managed_attributes(reader, object, type);
    if (!type->dict_offset || type->dict_offset >= type->basic_size)
        return (PythonTable){0};
    return python_table_of_dict(reader, word_at(reader, object + type->dict_offset));
}

/* Each entry ends with its key and its value. */
typedef struct {
    Addr first;
    size_t count, bytes;
} Entries;

/* A table has a count of references, its size, and its count of entries. Then comes an index. */
static Entries entries_of(const PythonReader *reader, Addr keys)
{
    if (reader->layout.version.minor < 11) {
        size_t slots = word_at(reader, keys + WORD);
        size_t slot_bytes = slots <= UINT8_MAX ? 1 : slots <= UINT16_MAX ? 2 : 4;

        return (Entries){keys + 5 * WORD + slots * slot_bytes, word_at(reader, keys + 4 * WORD),
                         3 * WORD};
    }

    Addr sizes = word_at(reader, keys + WORD);
    bool has_hashes = !(uint8_t)(sizes >> 16);

    return (Entries){keys + 3 * WORD + 8 + ((Addr)1 << (sizes >> 8) % 32),
                     word_at(reader, keys + 2 * WORD + 8), (has_hashes ? 3 : 2) * WORD};
}

/* A large table must lie in a block, so that a wrong count cannot take long. */
static bool entries_fit(const PythonReader *reader, Entries entries)
{
    enum { FEW = 256 };
    Process *process = reader->types.process;
    Block block;

    return entries.count <= FEW ||
           (process->block_holding(process, entries.first, &block) &&
            entries.count <= (block.start + block.size - entries.first) / entries.bytes);
}

Addr python_table_end(const PythonReader *reader, PythonTable table)
{
    Entries entries = entries_of(reader, table.keys);

    return table.values ? table.values + entries.count * WORD
                        : entries.first + entries.count * entries.bytes;
}

void python_each_entry(PythonReader *reader, PythonTable table, EntryVisitor visit, void *data)
{
    Entries entries = table.keys ? entries_of(reader, table.keys) : (Entries){0};

    if (!entries_fit(reader, entries))
        return;
    for (size_t i = 0; i < entries.count; i++) {
        Addr value = entries.first + (i + 1) * entries.bytes - WORD;
        Addr key = word_at(reader, value - WORD);

        if (key)
            visit(key, table.values ? table.values + i * WORD : value, data);
    }
}

typedef struct {
    PythonReader *reader;
    const char *name;
    Addr value;
} Search;

static void compare_key(Addr key, Addr place, void *data)
{
    Search *search = data;
    PythonText text;

    if (!search->value && python_field(&search->reader->types, key, 0) == strlen(search->name) &&
        python_string(search->reader, key, &text) && strcmp(text.text, search->name) == 0)
        search->value = word_at(search->reader, place);
}

Addr python_attribute(PythonReader *reader, Addr object, const char *name)
{
    const PythonType *type = python_type_of(&reader->types, object);
    Search search = {reader, name, 0};

    if (type)
        python_each_entry(reader, python_attributes_of(reader, object, type), compare_key, &search);
    return search.value;
}

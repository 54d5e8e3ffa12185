#include "report/types/catalog.h"

#include "core/blame/names.h"
#include "report/symbols/object_symbols.h"
#include "report/symbols/units.h"
#include "report/types/entries.h"

#include <dwarf.h>
#include <gelf.h>

/* The copies of one record. */
typedef struct {
    HashNode node; /* Keyed by a digest of its members. */
    const Name *name;
    Type *type;
} Copies;

typedef struct {
    HashNode node; /* Keyed by a hash of the name, without its scope and its arguments. */
    Array *records;
} Namesakes;

/* A global or a function. */
typedef struct {
    Dwarf_Die entry;
    Type *type; /* Once it has been asked for. */
} Placed;

/* The arrays of Range have indexes of `placed`. That of a global reaches up to the next. */
typedef struct {
    HashNode node; /* Keyed by object. */
    Array *placed, *globals, *functions;
} Places;

typedef struct {
    Catalog *catalog;
    const CodeObject *object;
    Places *places;
    int language;
} Reader;

static const char unnamed[] = "(unnamed)";

Catalog *catalog_new(Arena *arena, unsigned word_bytes)
{
    Catalog *catalog = NEW_IN(arena, Catalog, 1);
    HashTable empty = {.arena = arena};

    catalog->store =
        (TypeStore){arena, word_bytes, 2 * word_bytes, empty, empty, empty, ROUNDING_NONE};
    catalog->names = catalog->copies = catalog->by_last_name = empty;
    catalog->by_object = catalog->locals = empty;
    catalog->records = NEW_ARRAY_IN(arena, Type *);
    return catalog;
}

static bool names_differ(const void *first, const void *second)
{
    return ((const Name *)first)->scope != ((const Name *)second)->scope ||
           strcmp(((const Name *)first)->text, ((const Name *)second)->text) != 0;
}

static Name *name_in(Catalog *catalog, const Name *scope, const char *text)
{
    Name wanted = {{g_str_hash(text) + (uintptr_t)scope}, scope, .text = text};

    return HASH_NODE_LIKE(Name, catalog->names, wanted, names_differ);
}

static Namesakes *namesakes_of(Catalog *catalog, const char *name)
{
    uintptr_t hash = 0;

    for (; *name && *name != '<'; name++)
        hash = hash * 33 + (unsigned char)*name;
    return HASH_NODE(Namesakes, catalog->by_last_name, hash);
}

static void add_type_to(Array **types, Type *type)
{
    *types = *types ?: NEW_ARRAY_IN(type->store->arena, Type *);
    array_add(*types, &type);
}

/* Rust's slices and boxes are in no namespace, and have their paths in their names. */
static bool is_of_library(const Name *name, int language)
{
    const Name *top = name;

    while (top->scope)
        top = top->scope;
    if (language == DW_LANG_Rust)
        return text_matches_any(top->text, (const char *[]){"std", "core", "alloc", "hashbrown",
                                                            "alloc::*", NULL}) ||
               *top->text == '&' || *top->text == '*';
    return top != name && text_matches_any(top->text, (const char *[]){"std", "__gnu_cxx", NULL});
}

static uintptr_t digest_of(Dwarf_Die *record, bool *is_enum)
{
    uintptr_t digest =
        entry_number(record, DW_AT_byte_size) * 1000003 + entry_number(record, DW_AT_decl_line);
    Dwarf_Die child;

    FOR_EACH_CHILD(child, record)
    {
        *is_enum |= dwarf_tag(&child) == DW_TAG_variant_part;
        if (dwarf_tag(&child) == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration))
            digest = digest * 31 + g_str_hash(entry_name(&child) ?: "");
    }
    return digest;
}

static bool copies_differ(const void *first, const void *second)
{
    return ((const Copies *)first)->name != ((const Copies *)second)->name;
}

static Type *record_for(const Reader *reader, Dwarf_Die *entry, Name *name)
{
    Catalog *catalog = reader->catalog;
    bool is_declaration = dwarf_hasattr(entry, DW_AT_declaration);
    bool is_enum = false;
    uintptr_t digest = is_declaration ? (uintptr_t)reader->object : digest_of(entry, &is_enum);
    Copies wanted = {{digest + (uintptr_t)name}, .name = name};
    Copies *copies = HASH_NODE_LIKE(Copies, catalog->copies, wanted, copies_differ);

    if (copies->type)
        return copies->type;
    TypeKind kind = is_enum || dwarf_tag(entry) == DW_TAG_union_type ? TYPE_UNION : TYPE_RECORD;
    Type *type = is_declaration
                     ? type_new(&catalog->store, TYPE_OPAQUE, 0)
                     : type_new(&catalog->store, kind, entry_number(entry, DW_AT_byte_size));
    type->name = name;
    type->entry = *entry;
    type->object = reader->object;
    type->is_declaration = is_declaration;
    type->is_enum = is_enum;
    type->is_library = is_of_library(name, reader->language);
    if (!is_declaration && name->text != unnamed) {
        add_type_to(&name->definitions, type);
        add_type_to(&namesakes_of(catalog, name->text)->records, type);
        add_type_to(&catalog->records, type);
    }
    return copies->type = type;
}

static bool is_record(Dwarf_Die *entry)
{
    int tag = dwarf_tag(entry);

    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* One that is defined outside its scope refers to its declaration there. */
static const Name *add_record(const Reader *reader, Dwarf_Die *entry, const Name *scope)
{
    TypeStore *store = &reader->catalog->store;
    Type **known = entry_record(store, entry);
    Dwarf_Attribute attribute;
    Dwarf_Die declaration;

    if (entry_referred_to(dwarf_attr(entry, DW_AT_specification, &attribute), &declaration) &&
        *entry_record(store, &declaration))
        scope = (*entry_record(store, &declaration))->name->scope;
    if (!*known)
        *known = record_for(reader, entry,
                            name_in(reader->catalog, scope, entry_name(entry) ?: unnamed));
    return (*known)->name;
}

/* A record with no name takes that of its first typedef. */
static void add_typedef(const Reader *reader, Dwarf_Die *entry, const Name *scope)
{
    Dwarf_Attribute attribute;
    Dwarf_Die record;

    if (!entry_referred_to(dwarf_attr(entry, DW_AT_type, &attribute), &record) ||
        !is_record(&record) || entry_name(&record) || !entry_name(entry))
        return;
    Type **known = entry_record(&reader->catalog->store, &record);
    if (!*known || (*known)->name->text == unnamed)
        *known = record_for(reader, &record, name_in(reader->catalog, scope, entry_name(entry)));
}

/* The linker moves what it has discarded to address 0. */
static void add_variable(const Reader *reader, Dwarf_Die *entry)
{
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Addr address = 0;
    Dwarf_Op *steps;
    size_t count;

    if (!dwarf_attr(entry, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) != 0 ||
        !(count == 1 || (count == 2 && steps[1].atom == DW_OP_plus_uconst)))
        return;
    if (steps->atom == DW_OP_addr)
        address = steps->number;
    else if ((steps->atom == DW_OP_addrx || steps->atom == DW_OP_GNU_addr_index) &&
             dwarf_getlocation_attr(&location, steps, &indexed) == 0)
        dwarf_formaddr(&indexed, &address);
    if (address)
        array_add(reader->places->globals,
                  &(Range){address + (count == 2 ? steps[1].number : 0), G_MAXUINT64,
                           array_add(reader->places->placed, &(Placed){.entry = *entry})});
}

static void add_function(const Reader *reader, Dwarf_Die *entry)
{
    Dwarf_Addr base;
    Range range;

    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(entry, next, &base, &range.start, &range.end)) > 0;) {
        if (range.start) {
            range.value = array_add(reader->places->placed, &(Placed){.entry = *entry});
            array_add(reader->places->functions, &range);
        }
    }
}

static void add_children(const Reader *reader, Dwarf_Die *parent, const Name *scope, unsigned depth)
{
    Dwarf_Die child;

    if (depth == DEEPEST_TYPE)
        return;
    FOR_EACH_CHILD(child, parent)
    {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration))
            add_function(reader, &child);
        if (tag == DW_TAG_variable)
            add_variable(reader, &child);
        else if (tag == DW_TAG_typedef)
            add_typedef(reader, &child, scope);
        else if (is_record(&child))
            add_children(reader, &child, add_record(reader, &child, scope), depth + 1);
        else if (tag == DW_TAG_namespace)
            add_children(
                reader, &child,
                name_in(reader->catalog, scope, entry_name(&child) ?: "(anonymous namespace)"),
                depth + 1);
        else if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
            add_children(reader, &child, scope, depth + 1);
    }
}

static void add_units(Reader *reader, Dwarf *dwarf)
{
    Dwarf_Die top;

    for (Dwarf_CU *unit = NULL; dwarf && units_next(dwarf, &unit, &top);) {
        reader->language = dwarf_srclang(&top);
        add_children(reader, &top, NULL, 0);
    }
}

void catalog_add(Catalog *catalog, const CodeObject *object)
{
    Arena *arena = catalog->store.arena;
    Dwarf *dwarf = object_symbols_dwarf(object);
    GElf_Ehdr header;

    if (!dwarf || hash_find(&catalog->by_object, (uintptr_t)object))
        return;
    Places *places = HASH_NODE(Places, catalog->by_object, (uintptr_t)object);
    Reader reader = {catalog, object, .places = places};

    if (gelf_getehdr(dwarf_getelf(dwarf), &header) && header.e_machine == EM_386)
        catalog->store.widest_alignment = 4;
    *places = (Places){places->node, NEW_ARRAY_IN(arena, Placed), NEW_ARRAY_IN(arena, Range),
                       NEW_ARRAY_IN(arena, Range)};
    add_units(&reader, dwarf_getalt(dwarf));
    add_units(&reader, dwarf);
    ranges_sort(places->globals);
    ranges_sort(places->functions);
}

Type *catalog_global(Catalog *catalog, const CodeObject *object, Addr address, Addr *start)
{
    const Places *places = hash_find(&catalog->by_object, (uintptr_t)object);
    const Range *range = places ? ranges_find(places->globals, address - object->bias) : NULL;

    if (!range)
        return NULL;
    Placed *global = ARRAY_AT(Placed, places->placed, range->value);
    global->type = global->type ?: entry_type(&catalog->store, &global->entry);
    *start = object->bias + range->start;
    return address - *start < global->type->size ? global->type : NULL;
}

Dwarf_Die *catalog_function(Catalog *catalog, const CodeObject *object, Addr address)
{
    const Places *places = hash_find(&catalog->by_object, (uintptr_t)object);
    const Range *range = places ? ranges_find(places->functions, address - object->bias) : NULL;

    return range ? &ARRAY_AT(Placed, places->placed, range->value)->entry : NULL;
}

/* Debug info spells a template's arguments as its compiler likes, and RTTI as the demangler does.
 * The name of a method has the second spelling. */
static const char *linked_name_of(Type *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Die child;

    FOR_EACH_CHILD(child, &type->entry)
    {
        const char *linked = dwarf_formstring(dwarf_attr(&child, DW_AT_linkage_name, &attribute));
        const char *name = entry_name(&child);

        if (linked && name && !strchr(name, '<'))
            return platform_demangle(linked);
    }
    return "";
}

static bool is_called(Type *type, const char *name)
{
    type->linked_name = type->linked_name ?: linked_name_of(type);
    if (text_starts_with(type->linked_name, name))
        return text_starts_with(type->linked_name + strlen(name), "::");
    return text_starts_with(name_last_part(name), type->name->text) &&
           strcmp(name_in_full(type->name), name) == 0;
}

Type *catalog_class(Catalog *catalog, const char *name)
{
    const Array *records = namesakes_of(catalog, name_last_part(name))->records;
    Type *found = NULL;

    for (size_t i = 0; i < array_size(records); i++) {
        Type *type = *ARRAY_AT(Type *, records, i);

        if (!is_called(type, name))
            continue;
        if (found)
            return NULL;
        found = type;
    }
    return found;
}

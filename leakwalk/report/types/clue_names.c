#include "report/types/clue_names.h"

#include "core/blame/symbols.h"
#include "core/graph/typing.h"
#include "report/symbols/object_symbols.h"
#include "report/symbols/units.h"
#include "report/types/catalog.h"
#include "report/types/entries.h"
#include "report/types/enumerators.h"
#include "report/types/field_names.h"

#include <dwarf.h>

/* For the variable that a call's result is put in. */
typedef struct {
    TypeStore *store;
    Dwarf_Addr address;  /* Of the call, as linked. */
    const Array *frames; /* Of SourceFrame. */
    int wanted_frame;    /* Among those. */
    const char *name;
    Type *type;
    unsigned count;
} Search;

typedef struct {
    HashNode node; /* Keyed by the object. */
    Catalog *catalog;
} ObjectCatalog;

static Catalog *catalog_of(const CodeObject *object)
{
    static HashTable all;
    ObjectCatalog *known = HASH_NODE(ObjectCatalog, all, (uintptr_t)object);
    Dwarf *dwarf = object_symbols_dwarf(object);

    if (dwarf && !known->catalog) {
        known->catalog = catalog_new(NULL, elf32_getehdr(dwarf_getelf(dwarf)) ? 4 : 8);
        catalog_add(known->catalog, object);
    }
    return known->catalog;
}

/* In optimised code, a variable gets a place just after the call that gives it its value. */
static bool starts_after(Dwarf_Die *variable, Dwarf_Addr call)
{
    enum { MOST_BYTES = 8 };
    Dwarf_Attribute attribute;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Op *steps;
    size_t count;
    ptrdiff_t next = 0;

    while (dwarf_attr(variable, DW_AT_location, &attribute) &&
           (next = dwarf_getlocations(&attribute, next, &base, &start, &end, &steps, &count)) > 0) {
        if (start - (call + 1) <= MOST_BYTES && count == 1 && steps->atom == DW_OP_reg0)
            return true;
    }
    return false;
}

static bool is_declared_at(Dwarf_Die *variable, unsigned line)
{
    Dwarf_Attribute attribute;
    Dwarf_Word declared = 0;

    dwarf_formudata(entry_attribute(variable, DW_AT_decl_line, &attribute), &declared);
    return line && declared == line;
}

static void try_variable(Search *search, Dwarf_Die *variable, unsigned line)
{
    Type *type = entry_type(search->store, variable);

    if (type->kind == TYPE_POINTER && entry_name(variable) &&
        (is_declared_at(variable, line) || starts_after(variable, search->address))) {
        search->name = entry_name(variable);
        search->type = type;
        search->count++;
    }
}

/* `frame` is the index of the scope's function among those that are inlined at the call. */
static void search_scope(Search *search, Dwarf_Die *scope, int frame, unsigned depth)
{
    Dwarf_Die child;

    if (frame < search->wanted_frame || depth == DEEPEST_TYPE)
        return;
    FOR_EACH_CHILD(child, scope)
    {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_variable && frame == search->wanted_frame)
            try_variable(search, &child, ARRAY_AT(SourceFrame, search->frames, frame)->line);
        else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                 dwarf_haspc(&child, search->address) > 0)
            search_scope(search, &child, frame - (tag == DW_TAG_inlined_subroutine), depth + 1);
    }
}

/* It has a name only if just one variable fits. */
static Search receiver_of(const CodeObject *object, Addr address, unsigned frame)
{
    Catalog *catalog = catalog_of(object);
    Addr loaded = address + object->bias;
    Dwarf_Die *function = catalog ? catalog_function(catalog, object, loaded) : NULL;

    if (!function)
        return (Search){0};
    Search search = {&catalog->store, address, symbols_of_place(object, loaded, false),
                     .wanted_frame = (int)frame};

    search_scope(&search, function, (int)search.frames->count - 1, 0);
    return search.count == 1 ? search : (Search){0};
}

static const char *variable_name(const CodeObject *object, Addr address, unsigned frame)
{
    return receiver_of(object, address, frame).name;
}

static const char *field_name(const CodeObject *object, Addr address, size_t offset)
{
    size_t frames = array_size(symbols_of_place(object, address + object->bias, false));

    for (unsigned frame = 0; frame < frames; frame++) {
        Search found = receiver_of(object, address, frame);
        Type *record = found.name ? found.type->target : NULL;

        if (!record || !type_has_members(record))
            continue;
        const char *field = offset < record->size ? field_at(record, offset, true).name : NULL;

        return field ? field_path(found.name, field) : "";
    }
    return NULL;
}

static const char *constant_value(const CodeObject *object, Addr address, const char *name)
{
    Catalog *catalog = catalog_of(object);
    Dwarf_Die *function =
        catalog ? catalog_function(catalog, object, address + object->bias) : NULL;

    return function ? enumerator_value(function, name) : NULL;
}

const PointerNamer namer_of_debug_info = {variable_name, field_name, constant_value};

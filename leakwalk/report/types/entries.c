#include "report/types/entries.h"

#include "report/symbols/units.h"

#include <dwarf.h>

typedef struct {
    HashNode node; /* Keyed by where the entry is in memory. */
    Type *type;
} KnownEntry;

Type **entry_record(TypeStore *store, const Dwarf_Die *entry)
{
    return &HASH_NODE(KnownEntry, store->by_entry, (uintptr_t)entry->addr)->type;
}

size_t entry_number(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr(entry, attribute, &found), &number) == 0 ? number : 0;
}

/* clang leaves std::string, or the member that has its pointer, to libstdc++'s own debug info,
 * which few have. Its layout is part of the ABI. */
static Type *with_string_defined(Type *type)
{
    TypeStore *store = type->store;

    if (type->members || !type->is_library ||
        !text_starts_with(type->name->text, "basic_string<") ||
        !text_matches(name_in_full(type->name),
                      "std::__cxx11::basic_string<char, *std::allocator<char> >"))
        return type;
    type->kind = TYPE_RECORD;
    type->size = 2 * store->word_bytes + 16;
    type->members = NEW_ARRAY_IN(store->arena, Member);
    type_add_member(type, "_M_p", 0, type_pointer_to(type_plain(store, TYPE_NUMBER, "char", 1)));
    return type;
}

/* C lets two files give one name to different types. A declaration then means neither. */
static Type *definition_of(Type *declared)
{
    const Array *definitions = declared->name->definitions;
    Type *own = NULL;
    unsigned owned = 0;

    if (array_size(definitions) == 1)
        return *ARRAY_AT(Type *, definitions, 0);
    for (size_t i = 0; i < array_size(definitions); i++) {
        Type *definition = *ARRAY_AT(Type *, definitions, i);

        if (definition->object == declared->object && !owned++)
            own = definition;
    }
    return owned == 1 ? own : declared;
}

static size_t dimension_of(Dwarf_Die *range)
{
    Dwarf_Attribute bound;
    Dwarf_Word last;

    if (dwarf_formudata(dwarf_attr(range, DW_AT_upper_bound, &bound), &last) != 0)
        return entry_number(range, DW_AT_count);
    return (uint32_t)(last + 1 - entry_number(range, DW_AT_lower_bound));
}

static Type *array_type(Dwarf_Die *entry, Type *element)
{
    size_t counts[DEEPEST_TYPE];
    unsigned dimensions = 0;
    Dwarf_Die child;

    FOR_EACH_CHILD(child, entry)
    {
        if (dimensions < DEEPEST_TYPE)
            counts[dimensions++] = dimension_of(&child);
    }
    while (dimensions > 0)
        element = type_array_of(element, counts[--dimensions]);
    return element;
}

static Type *number_type(TypeStore *store, Dwarf_Die *entry)
{
    Type *type = type_plain(store, TYPE_NUMBER, entry_name(entry) ?: "enum",
                            entry_number(entry, DW_AT_byte_size));

    type->is_unsigned = entry_number(entry, DW_AT_encoding) == DW_ATE_unsigned;
    return type;
}

static Type *type_within(TypeStore *store, Dwarf_Die *user, unsigned depth)
{
    Dwarf_Attribute attribute;
    Dwarf_Die entry;

    if (depth == DEEPEST_TYPE ||
        !entry_referred_to(entry_attribute(user, DW_AT_type, &attribute), &entry))
        return type_plain(store, TYPE_OPAQUE, "void", 0);
    if (dwarf_attr(&entry, DW_AT_signature, &attribute))
        entry_referred_to(&attribute, &entry);
    switch (dwarf_tag(&entry)) {
    case DW_TAG_typedef:
        if (g_strcmp0(entry_name(&entry), "wchar_t") == 0) /* C's text would read as int[]. */
            return type_plain(store, TYPE_NUMBER, "wchar_t",
                              type_within(store, &entry, depth + 1)->size);
        return type_within(store, &entry, depth + 1);
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        return type_within(store, &entry, depth + 1);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return type_pointer_to(type_within(store, &entry, depth + 1));
    case DW_TAG_array_type:
        return array_type(&entry, type_within(store, &entry, depth + 1));
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
        return number_type(store, &entry);
    case DW_TAG_subroutine_type:
        return type_plain(store, TYPE_OPAQUE, "function", 0);
    default: {
        Type *record = *entry_record(store, &entry);

        if (!record)
            return type_plain(store, TYPE_OPAQUE, "?", 0);
        return with_string_defined(record->is_declaration ? definition_of(record) : record);
    }
    }
}

Type *entry_type(TypeStore *store, Dwarf_Die *entry)
{
    return type_within(store, entry, 0);
}

/* DWARF 2 gives an offset as an expression, as later ones do for a virtual base. */
static bool find_offset(Dwarf_Die *member, size_t *offset)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps;
    size_t count;

    *offset = 0;
    if (!dwarf_attr(member, DW_AT_data_member_location, &location))
        return true;
    if (dwarf_getlocation(&location, &steps, &count) != 0 || count != 1 ||
        steps->atom != DW_OP_plus_uconst)
        return false;
    *offset = steps->number;
    return true;
}

/* Rust calls the fields of a tuple __0, __1 and so on. */
static const char *member_name(Dwarf_Die *member)
{
    const char *name = entry_name(member);

    return name && text_starts_with(name, "__") && is_digit(name[2]) ? name + 2 : name;
}

static void add_members(Type *type, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die child;
    size_t offset;

    FOR_EACH_CHILD(child, parent)
    {
        int tag = dwarf_tag(&child);

        if ((tag == DW_TAG_variant_part || tag == DW_TAG_variant) && depth < 2)
            add_members(type, &child, depth + 1);
        else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) && depth != 1 &&
                 !dwarf_hasattr(&child, DW_AT_declaration) &&
                 !dwarf_hasattr(&child, DW_AT_bit_size) && find_offset(&child, &offset))
            type_add_member(type, member_name(&child), offset, entry_type(type->store, &child));
    }
}

const Array *type_members(Type *type)
{
    if (!type->members && type_has_members(type)) {
        type->members = NEW_ARRAY_IN(type->store->arena, Member);
        add_members(type, &type->entry, 0);
    }
    return type->members;
}

Type *type_argument(Type *type, unsigned index)
{
    Dwarf_Die child;

    if (!type->entry.addr)
        return NULL;
    FOR_EACH_CHILD(child, &type->entry)
    {
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter && index-- == 0)
            return entry_type(type->store, &child);
    }
    return NULL;
}

static size_t alignment_within(Type *type, unsigned depth)
{
    size_t most = type->entry.addr ? entry_number(&type->entry, DW_AT_alignment) : 0;

    if (most || depth == DEEPEST_TYPE)
        return MAX(most, 1);
    if (type->kind == TYPE_ARRAY)
        return alignment_within(type->target, depth + 1);
    if (!type_has_members(type))
        return CLAMP(type->size & -type->size, 1, type->store->widest_alignment);
    for (size_t i = 0; i < array_size(type_members(type)); i++) {
        size_t own = alignment_within(ARRAY_AT(Member, type->members, i)->type, depth + 1);

        most = MAX(most, own);
    }
    return MAX(most, 1);
}

size_t type_alignment(Type *type)
{
    return alignment_within(type, 0);
}

static bool has_destructor_within(Type *type, unsigned depth)
{
    Dwarf_Die child;

    while (type->kind == TYPE_ARRAY)
        type = type->target;
    if (!type->entry.addr || depth == DEEPEST_TYPE)
        return false;
    if (type->is_declaration)
        return type->size; /* Only std::string has one. */
    FOR_EACH_CHILD(child, &type->entry)
    {
        if (dwarf_tag(&child) == DW_TAG_subprogram && *(entry_name(&child) ?: "") == '~')
            return true;
    }
    for (size_t i = 0; i < array_size(type_members(type)); i++) {
        if (has_destructor_within(ARRAY_AT(Member, type->members, i)->type, depth + 1))
            return true;
    }
    return false;
}

bool type_has_destructor(Type *type)
{
    if (!type->has_sought_destructor)
        type->has_destructor = has_destructor_within(type, 0);
    type->has_sought_destructor = true;
    return type->has_destructor;
}

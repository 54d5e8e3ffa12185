#include "report/types/enumerators.h"

#include "core/base/text.h"
#include "report/symbols/units.h"
#include "report/types/entries.h"

#include <dwarf.h>

typedef struct {
    HashNode node; /* Keyed by its name. */
    unsigned count;
    Dwarf_Sword value;
    bool is_ambiguous;
} Enumerator;

typedef struct {
    HashNode node; /* Keyed by the unit's entry. */
    bool was_read;
    HashTable enumerators;
} UnitEnumerators;

/* A form of a fixed size has no sign. */
static void add_enumerator(HashTable *all, Dwarf_Die *entry)
{
    Enumerator *known = HASH_NODE(Enumerator, *all, (uintptr_t)text_intern(entry_name(entry)));
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;

    dwarf_formudata(dwarf_attr(entry, DW_AT_const_value, &attribute), &value);
    known->is_ambiguous |= known->count++ && known->value != (Dwarf_Sword)value;
    known->value = (Dwarf_Sword)value;
}

static void add_all_in(HashTable *all, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die child;

    FOR_EACH_CHILD(child, parent)
    {
        if (dwarf_tag(&child) == DW_TAG_enumerator && entry_name(&child))
            add_enumerator(all, &child);
        else if (depth < DEEPEST_TYPE)
            add_all_in(all, &child, depth + 1);
    }
}

const char *enumerator_value(Dwarf_Die *entry, const char *name)
{
    static HashTable units;
    Dwarf_Die top;

    if (!dwarf_diecu(entry, &top, NULL, NULL))
        return NULL;
    UnitEnumerators *unit = HASH_NODE(UnitEnumerators, units, (uintptr_t)top.addr);

    if (!unit->was_read)
        add_all_in(&unit->enumerators, &top, 0);
    unit->was_read = true;
    const Enumerator *found = hash_find(&unit->enumerators, (uintptr_t)name);

    return found && !found->is_ambiguous ? text_format("%lld", (long long)found->value) : NULL;
}

/* A frame's root is at the caller's stack pointer, which DWARF calls the CFA. */
#include "report/types/variables.h"

#include "core/blame/symbols.h"
#include "report/symbols/object_symbols.h"
#include "report/symbols/units.h"
#include "report/types/entries.h"

#include <dwarf.h>
#include <stdlib.h>

/* The locals of a function that is making one call. */
typedef struct {
    HashNode node; /* Keyed by the call. */
    Array *locals; /* Of Variable, whose starts are from the CFA. */
} CallLocals;

typedef struct {
    TypeStore *store;
    Dwarf_Addr address;  /* Of the call, as linked. */
    Addr base;           /* Of the frame, from the CFA. */
    const Array *frames; /* Of SourceFrame. */
    Array *locals;
} Search;

/* NULL unless the attribute's expression for an address is one step. */
static const Dwarf_Op *only_step(Dwarf_Die *entry, unsigned name, Dwarf_Addr address)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;

    return dwarf_attr(entry, name, &attribute) &&
                   dwarf_getlocation_addr(&attribute, address, &steps, &count, 1) == 1 && count == 1
               ? steps
               : NULL;
}

static bool find_register(Dwarf_CFI *rules, Dwarf_Addr address, unsigned number, Addr *from_cfa)
{
    g_autofree Dwarf_Frame *frame = NULL;
    Dwarf_Op *steps;
    size_t count;

    if (!rules || dwarf_cfi_addrframe(rules, address, &frame) != 0 ||
        dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 || steps->atom != DW_OP_bregx ||
        steps->number != number)
        return false;
    *from_cfa = -steps->number2;
    return true;
}

/* gcc counts from the CFA. LLVM counts from a register, which the rules for unwinding can place. */
static bool find_base(Search *search, Dwarf_Die *function, Dwarf *dwarf)
{
    const Dwarf_Op *base = only_step(function, DW_AT_frame_base, search->address);

    if (!base || base->atom < DW_OP_reg0 || base->atom > DW_OP_reg31)
        return base && base->atom == DW_OP_call_frame_cfa;
    Dwarf_CFI *for_exceptions = dwarf_getcfi_elf(dwarf_getelf(dwarf));
    unsigned number = base->atom - DW_OP_reg0;
    bool found = find_register(for_exceptions, search->address, number, &search->base) ||
                 find_register(dwarf_getcfi(dwarf), search->address, number, &search->base);

    dwarf_cfi_end(for_exceptions);
    return found;
}

/* One that is declared at or below the line of the call has not been set, and holds leftovers. */
static void add_local(Search *search, Dwarf_Die *entry, unsigned line)
{
    const Dwarf_Op *place = only_step(entry, DW_AT_location, search->address);
    Dwarf_Attribute attribute;
    Dwarf_Word declared = 0;

    dwarf_formudata(entry_attribute(entry, DW_AT_decl_line, &attribute), &declared);
    if (place && place->atom == DW_OP_fbreg && entry_name(entry) &&
        (declared < line || dwarf_tag(entry) == DW_TAG_formal_parameter))
        array_add(search->locals, &(Variable){entry_type(search->store, entry),
                                              search->base + place->number, entry_name(entry)});
}

/* `frame` is the index of the scope's function among those that are inlined at the call. */
static void add_scope(Search *search, Dwarf_Die *scope, int frame, unsigned depth)
{
    Dwarf_Die child;

    if (frame < 0 || depth == DEEPEST_TYPE)
        return;
    FOR_EACH_CHILD(child, scope)
    {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_local(search, &child, ARRAY_AT(SourceFrame, search->frames, frame)->line);
        else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                 dwarf_haspc(&child, search->address) > 0)
            add_scope(search, &child, frame - (tag == DW_TAG_inlined_subroutine), depth + 1);
    }
}

static Array *find_locals(Catalog *catalog, const Call *call)
{
    Dwarf_Die *function = catalog_function(catalog, call->object, call->address);
    Search search = {&catalog->store, call->address - call->object->bias,
                     .locals = NEW_ARRAY_IN(catalog->store.arena, Variable)};

    if (!function || !find_base(&search, function, object_symbols_dwarf(call->object)))
        return search.locals;
    search.frames = symbols_of_place(call->object, call->address, false);
    add_scope(&search, function, (int)search.frames->count - 1, 0);
    return search.locals;
}

/* Locals whose lives do not overlap can share a place, though both are in scope. */
static Variable local_at(Catalog *catalog, const Root *root, Addr address)
{
    CallLocals *known = HASH_NODE(CallLocals, catalog->locals, (uintptr_t)root->call);
    Variable found = {0};

    known->locals = known->locals ?: find_locals(catalog, root->call);
    for (size_t i = 0; i < array_size(known->locals); i++) {
        Variable local = *ARRAY_AT(Variable, known->locals, i);

        local.start += root->address;
        if (address - local.start >= local.type->size)
            continue;
        if (found.type && (found.type != local.type || found.start != local.start))
            return (Variable){0};
        found = found.type ? found : local;
    }
    return found;
}

const CodeObject *variables_object(const Root *root)
{
    return root->kind == ROOT_GLOBAL                ? root->object
           : root->kind == ROOT_STACK && root->call ? root->call->object
                                                    : NULL;
}

Variable variable_at(Catalog *catalog, const Root *root, Addr address)
{
    Variable global = {0};

    if (!variables_object(root))
        return global;
    if (root->kind == ROOT_STACK)
        return local_at(catalog, root, address);
    global.type = catalog_global(catalog, root->object, address, &global.start);
    return global;
}

#include "valgrind/code/functions.h"

#include "core/base/text.h"
#include "valgrind/arch/arch.h"
#include "valgrind/code/loaded.h"

Bool function_holds(Function function, Addr address)
{
    return address - arch_plain_address(function.entry) < function.size;
}

static Function search(const DebugInfo *info, Addr address)
{
    Int low = 0;
    Int high = VG_(DebugInfo_syms_howmany)(info);

    while (low < high) {
        Int middle = low + (high - low) / 2;
        Function symbol;
        UInt size;
        Bool is_text;

        VG_(DebugInfo_syms_getidx)(info, middle, &symbol.entry, &size, &symbol.name, NULL, &is_text,
                                   NULL, NULL);
        symbol.size = size;
        if (function_holds(symbol, address))
            return is_text ? symbol : (Function){0};
        if (address < symbol.entry)
            high = middle;
        else
            low = middle + 1;
    }
    return (Function){0};
}

Function function_at(Addr address)
{
    static const CodeObject *latest_object;
    static Function latest;

    if (!latest_object || latest_object->unloaded || !function_holds(latest, address)) {
        latest_object = object_at(address);
        latest = latest_object && code_of(latest_object)->debug_info
                     ? search(code_of(latest_object)->debug_info, address)
                     : (Function){0};
    }
    return latest;
}

void symbols_each(const DebugInfo *info, SymbolVisitor visit, void *data)
{
    for (Int i = 0; i < VG_(DebugInfo_syms_howmany)(info); i++) {
        Function symbol;
        const HChar **aliases;
        UInt size;
        Bool is_code;

        VG_(DebugInfo_syms_getidx)(info, i, &symbol.entry, &size, &symbol.name, &aliases, &is_code,
                                   NULL, NULL);
        for (symbol.size = size; symbol.name; symbol.name = aliases ? *aliases++ : NULL) {
            if (!visit(symbol, is_code, data))
                return;
        }
    }
}

/* `wanted` holds the pattern as its name, until a symbol matches and replaces it. */
static Bool differs(Function symbol, Bool is_code, void *data)
{
    Function *wanted = data;

    (void)is_code;
    if (!text_matches(symbol.name, wanted->name))
        return True;
    *wanted = symbol;
    return False;
}

Function symbol_named(const DebugInfo *info, const HChar *pattern)
{
    Function wanted = {.name = pattern};

    symbols_each(info, differs, &wanted);
    return wanted.entry ? wanted : (Function){0};
}

Bool is_function_entry(Addr code_address)
{
    Function function = function_at(code_address);

    return function.name && function.entry == code_address;
}

Addr global_holding(Addr address)
{
    const HChar *name;
    PtrdiffT offset;
    Bool is_found = VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), address, &name, &offset);

    return is_found ? address - offset : 0;
}

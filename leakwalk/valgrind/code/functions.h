/* The symbols of loaded code, as the linker named them. For use while the program runs. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

typedef struct {
    const HChar *name; /* NULL where there is no symbol. */
    Addr entry;        /* A code address. */
    SizeT size;
} Function;

/* O(log symbols), and O(1) for the same function as last time. */
Function function_at(Addr address);

/* The first symbol, of code or of data, with a name or an alias that matches. O(symbols). */
Function symbol_named(const DebugInfo *info, const HChar *pattern);

/* Visits each name of each symbol, until `visit` gives False. */
typedef Bool (*SymbolVisitor)(Function symbol, Bool is_code, void *data);
void symbols_each(const DebugInfo *info, SymbolVisitor visit, void *data);

Bool function_holds(Function function, Addr address);
Bool is_function_entry(Addr code_address);

/* The start of the global variable that holds an address, or 0. */
Addr global_holding(Addr address);

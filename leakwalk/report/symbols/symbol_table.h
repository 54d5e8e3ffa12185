/* An ELF file's symbols. Addresses are as linked. */
#pragma once

#include "report/symbols/ranges.h"

#include <libelf.h>

/* Each holds sorted ranges, whose values are names: see symbol_name. */
typedef struct {
    Array *functions, *variables;
} SymbolTable;

/* The names last as long as the files, either of which can be NULL. */
SymbolTable symbol_table_read(Elf *file, Elf *more);

static inline const char *symbol_name(const Range *symbol)
{
    return (const char *)(guintptr)symbol->value;
}

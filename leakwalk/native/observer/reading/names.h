/* Names for code, as core/base/platform.h asks. The observer reads no DWARF: where leakwalk-report
 * is installed, that is run and asked. Otherwise names come from the symbol tables, as the linker
 * has them. */
#pragma once

#include "core/model/calls.h"

/* The linker's name of the function that made a call, or NULL. Interned. */
const char *names_symbol_of(const Call *call);

/* Ends leakwalk-report, which is large, until a name is needed that is not known yet. */
void names_finish(void);

/* As a CodeReader's `call_sites`. */
Array *names_call_sites(const CodeObject *object, Addr address);

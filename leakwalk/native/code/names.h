/* Names for code, as core/base/platform.h asks. They are needed only in the copy of the process
 * that writes the files. The library reads no DWARF: where leakwalk-report is installed, that is
 * run and asked. Otherwise names come from the symbol tables, as the linker has them. */
#pragma once

#include "core/model/calls.h"

/* The linker's name of the function that made a call, or NULL. Interned. */
const char *names_symbol_of(const Call *call);

/* Nearly all will be named, and questions that go together need fewer waits. */
void names_ask_about_every_call(void);

/* Ends leakwalk-report, if it was started. */
void names_finish(void);

/* Names for code, as core/base/platform.h asks. The observer reads no DWARF: where leakwalk-report
 * is installed, that is run and asked. Otherwise names come from the symbol tables, as the linker
 * has them. */
#pragma once

#include "core/model/calls.h"

/* The linker's name of the function that made a call, or NULL. Interned. */
const char *names_symbol_of(const Call *call);

/* Has leakwalk-report look up new calls while the program runs, so that it need not wait for them
 * later. Call it again, with true, when the socket can be read. That is -1 if there is none. */
void names_work_ahead(bool has_answers);
int names_awaited_socket(void);

/* Before and after the observer forks. The child runs a leakwalk-report of its own, if need be. */
void names_finish_asking(void);
void names_leave_to_parent(void);

/* Ends leakwalk-report, which is large, until a name is needed that is not known yet. No name can
 * be had afterwards if something was still awaited. */
void names_finish(void);

/* As a CodeReader's `call_sites`. */
Array *names_call_sites(const CodeObject *object, Addr address);

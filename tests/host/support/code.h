/* Pretend code, with debug info. A place in it is spelled as its frames, innermost first, and maybe
 * its object: "inlined@a.h:3|caller@dir/a.c:12 in /lib/libc.so.6". A frame needs no file, and "?"
 * has no symbol. The usual object is /bin/program, and " in -" stands for generated code. */
#pragma once

#include "core/blame/view.h"
#include "core/model/shares.h"
#include "support/cases.h"

CodeObject *code_object(const char *path);

/* The same spelling has the same address. */
Addr code_at(const char *place);
CodeObject *code_object_at(Addr address);

/* Puts a place in the symbol table, as the entry to its outermost function. */
void code_add_entry(const char *place);

static inline CallKey call_from(const char *place)
{
    return (CallKey){.return_address = code_at(place) + 1};
}

/* The context of calls from these places, innermost first. */
#define STACK(...) STACK_UNDER(CONTEXT_ROOT, __VA_ARGS__)
#define STACK_UNDER(parent, ...) code_stack(parent, (const char *[]){__VA_ARGS__, NULL})
ContextId code_stack(ContextId parent, const char *const *places);

/* A stack of "fN@a.c:N", which main calls. */
ContextId numbered_stack(unsigned number);

/* A few calls deep, among so few functions that stacks share their ends and recurse. */
ContextId random_stack(void);

/* Its functions, as in "inner < outer". */
const char *view_text(View view);

/* A usage of shares such as {context, bytes, blocks}, which the caller deletes. */
#define USAGE(...) usage_of((Share[]){__VA_ARGS__}, COUNT_OF(((Share[]){__VA_ARGS__})))
Array *usage_of(const Share *shares, size_t count);

/* The sum of a context's shares. */
Share usage_share(const Array *usage, ContextId context);

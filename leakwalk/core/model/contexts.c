#include "core/model/contexts.h"

Table all_contexts;

ContextId contexts_end(void)
{
    table_reach(&all_contexts, CONTEXT_FIRST_CALL - 1, sizeof(Context));
    return all_contexts.count;
}

ContextId context_add(ContextId parent, unsigned call)
{
    ContextId id = contexts_end();

    *TABLE_REACH(Context, all_contexts, id) = (Context){.parent = parent, .call = call};
    return id;
}

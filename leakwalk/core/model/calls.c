#include "core/model/calls.h"

Table all_calls;

Call *call_add(Call call)
{
    call.id = table_append(&all_calls, sizeof call);
    return memcpy(call_by_id(call.id), &call, sizeof call);
}

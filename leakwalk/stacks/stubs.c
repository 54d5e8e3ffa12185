#include "stacks/stubs.h"

#include "base/text.h"
#include "stacks/functions.h"
#include "stacks/objects.h"

static Stub named_stub(Function function)
{
    static const HChar *const names[] = {"_dl_runtime_*",  "__*_veneer", "__*_from_arm",
                                         "__*_from_thumb", "__*Thunk_*", NULL};

    if (function.name[0] != '_' || function.name[1] == 'Z' ||
        !text_matches_any(function.name, names))
        return (Stub){0};
    return (Stub){function.entry, function.entry + function.size};
}

Stub stub_around(Addr code_address)
{
    Function function = function_at(code_address);

    if (function.name)
        return named_stub(function);

    const CodeObject *object = object_at(code_address);
    if (!object || !object->text_end)
        return (Stub){0};
    if (object->is_dynamic_linker) /* It is stripped, and its binder could be anywhere. */
        return (Stub){object->start, object->end};
    if (code_address < object->text_start) /* Linkers put the PLT on either side of the text. */
        return (Stub){object->start, object->text_start};
    if (code_address >= object->text_end)
        return (Stub){object->text_end, object->end};
    return (Stub){0};
}

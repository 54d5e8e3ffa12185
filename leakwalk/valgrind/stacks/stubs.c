#include "stacks/stubs.h"

#include "stacks/functions.h"
#include "stacks/objects.h"
#include "stacks/symbol_names.h"

Stub stub_around(Addr code_address)
{
    Function function = function_at(code_address);

    if (function.name)
        return is_stub_name(function.name) ? (Stub){function.entry, function.entry + function.size}
                                           : (Stub){0};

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

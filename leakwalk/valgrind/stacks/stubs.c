#include "valgrind/stacks/stubs.h"

#include "core/model/symbol_names.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"

Stub stub_around(Addr code_address)
{
    Function function = function_at(code_address);

    if (function.name)
        return is_stub_name(function.name) ? (Stub){function.entry, function.entry + function.size}
                                           : (Stub){0};

    const CodeObject *object = object_at(code_address);
    if (!object || !code_of(object)->text_end)
        return (Stub){0};
    if (code_of(object)->is_dynamic_linker) /* It is stripped, and its binder could be anywhere. */
        return (Stub){object->start, object->end};
    if (code_address <
        code_of(object)->text_start) /* Linkers put the PLT on either side of the text. */
        return (Stub){object->start, code_of(object)->text_start};
    if (code_address >= code_of(object)->text_end)
        return (Stub){code_of(object)->text_end, object->end};
    return (Stub){0};
}

#include "stacks/symbol_names.h"

#include "base/text.h"

Bool is_stub_name(const HChar *name)
{
    static const HChar *const names[] = {"_dl_runtime_*",  "__*_veneer", "__*_from_arm",
                                         "__*_from_thumb", "__*Thunk_*", NULL};

    return name[0] == '_' && name[1] != 'Z' && text_matches_any(name, names);
}

/* Rust's mangled names hold pairs of dots, and end in a hash and an E. */
static SizeT length_without_clone(const HChar *name)
{
    const HChar *dot = VG_(strchr)(name, '.');

    return dot && dot[1] != '.' ? (SizeT)(dot - name) : VG_(strlen)(name);
}

Bool symbols_are_one_function(const HChar *first, const HChar *second)
{
    SizeT length = length_without_clone(first);

    return second && length == length_without_clone(second) &&
           VG_(strncmp)(first, second, length) == 0;
}

#include "core/model/symbol_names.h"

#include "core/base/text.h"

bool is_mangled_name(const char *name)
{
    return text_starts_with(name, "_Z") || text_starts_with(name, "_R");
}

bool is_stub_name(const char *name)
{
    static const char *const names[] = {"_dl_runtime_*",  "__*_veneer", "__*_from_arm",
                                        "__*_from_thumb", "__*Thunk_*", NULL};

    return name[0] == '_' && name[1] != 'Z' && text_matches_any(name, names);
}

bool is_atomic_helper_name(const char *name)
{
    static const char *const names[] = {"__aarch64_*", "__atomic_*", "__sync_*", NULL};

    return text_matches_any(name, names);
}

/* Rust's mangled names hold pairs of dots, and end in a hash and an E. */
static size_t length_without_clone(const char *name)
{
    const char *dot = strchr(name, '.');

    return dot && dot[1] != '.' ? (size_t)(dot - name) : strlen(name);
}

bool symbols_are_one_function(const char *first, const char *second)
{
    size_t length = length_without_clone(first);

    return second && length == length_without_clone(second) && strncmp(first, second, length) == 0;
}

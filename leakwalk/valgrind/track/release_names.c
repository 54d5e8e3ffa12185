#include "valgrind/track/release_names.h"

#include "core/base/text.h"
#include "valgrind/code/functions.h"

/* The end of the last of the words in a name, or 0. */
static SizeT end_of_any(const HChar *name, SizeT length, const HChar *const *words)
{
    for (SizeT end = length; end > 0; end--) {
        for (const HChar *const *word = words; *word; word++) {
            SizeT size = VG_(strlen)(*word);

            if (size <= end && !VG_(strncasecmp)(name + end - size, *word, size))
                return end;
        }
    }
    return 0;
}

ReleaseName release_name_in(const HChar *name)
{
    static const HChar *const to_free[] = {"free",    "destroy", "delete", "unref",
                                           "release", "decref",  NULL};
    static const HChar *const to_empty[] = {"clear",  "clean",   "close",   "reset",
                                            "fini",   "finaliz", "finalis", "dispose",
                                            "deinit", "~",       NULL};
    SizeT length = name ? VG_(strcspn)(name, ".(") : 0;
    SizeT end = end_of_any(name, length, to_free);

    if (end)
        return end == length ? NAMED_TO_FREE : NAMED_TO_FREE_SOME;
    return end_of_any(name, length, to_empty) ? NAMED_TO_EMPTY : NAMED_OTHERWISE;
}

ReleaseName release_name_of(Addr code)
{
    const HChar *symbol = function_at(code).name;

    return release_name_in(symbol ? platform_demangle(symbol) : NULL);
}

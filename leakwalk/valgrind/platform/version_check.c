#include "valgrind/platform/version_check.h"

#include "core/base/text.h"
#include "valgrind/platform/valgrind_api.h"

/* Finds the text that a tool prints for --version in its file. NULL if the file is missing. */
static const HChar *version_in(const HChar *tool)
{
    enum { SEARCHED_BYTES = 8 << 20 };
    static const HChar prefix[] = "valgrind-3.";
    Int file = VG_(fd_open)(tool, VKI_O_RDONLY, 0);
    const HChar *version = NULL;

    if (file < 0)
        return NULL;
    HChar *bytes = VG_(malloc)("tool's file", SEARCHED_BYTES + 1);
    Int length = VG_(read)(file, bytes, SEARCHED_BYTES);
    HChar *end = bytes + MAX(length, 0);
    *end = '\0';
    for (const HChar *at = bytes; at < end && !version; at++) {
        if (*at == prefix[0] && text_starts_with(at, prefix)) {
            at += VG_(strlen)("valgrind-");
            version = text_intern_part(at, VG_(strspn)(at, "0123456789."));
        }
    }
    VG_(free)(bytes);
    VG_(close)(file);
    return version;
}

/* "3.19" for "3.19.0". */
static const HChar *release_of(const HChar *version)
{
    return text_intern_part(version, 2 + VG_(strcspn)(version + 2, "."));
}

/* Reading a tool takes time, so that is done only if a file has changed since the build. */
void version_check(void)
{
    struct vg_stat preload;

    if (sr_isError(VG_(stat)(text_format("%s/vgpreload_core-" VG_PLATFORM ".so", VG_(libdir)),
                             &preload)) ||
        preload.size == VALGRIND_CORE_PRELOAD_BYTES)
        return;
    const HChar *found = version_in(text_format("%s/none-" VG_PLATFORM, VG_(libdir)));
    if (found && release_of(found) != release_of(VALGRIND_VERSION))
        VG_(umsg)(
            "Warning: this leakwalk was built for Valgrind %s, but the files in %s\n"
            "are Valgrind %s's, and may not work with it. Build it again with --with-valgrind.\n",
            VALGRIND_VERSION, text_escaped(VG_(libdir), ""), found);
}

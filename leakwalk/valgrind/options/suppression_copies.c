#include "valgrind/options/suppression_copies.h"

#include "core/answers/suppression_files.h"
#include "core/base/text.h"
#include "valgrind/platform/chroot_paths.h"

Bool suppression_copy_is_wanted(const HChar *path)
{
    Word count = VG_(clo_suppressions) ? VG_(sizeXA)(VG_(clo_suppressions)) : 0;

    for (Word i = 0; i < count; i++) {
        if (*(const HChar **)VG_(indexXA)(VG_(clo_suppressions), i) == path)
            return !VG_STREQ(path, text_format("%s/default.supp", VG_(libdir)));
    }
    return False;
}

SysRes suppression_copy_open(const HChar *path)
{
    const HChar *argument = text_format("--suppressions=%s", path);
    const HChar *name = text_format("%s/leakwalk-%d-%u.supp", VG_(tmpdir)(), VG_(getpid)(),
                                    platform_milliseconds());
    Buffer text = buffer_start();

    /* Under another string, or this open would get a copy too. */
    suppression_file_clean(argument, text_intern(path), &text.out);

    const HChar *bytes = buffer_text(&text);
    Int length = (Int)VG_(strlen)(bytes);
    SysRes copy = path_open(name, VKI_O_RDWR | VKI_O_CREAT | VKI_O_EXCL, 0600);
    if (!sr_isError(copy))
        path_remove(name);
    if (sr_isError(copy) || VG_(write)((Int)sr_Res(copy), bytes, length) != length)
        platform_refuse_option(argument,
                               text_format("Cannot write a copy of it in %s.", VG_(tmpdir)()));
    VG_(lseek)((Int)sr_Res(copy), 0, VKI_SEEK_SET);
    buffer_destroy(&text);
    return copy;
}

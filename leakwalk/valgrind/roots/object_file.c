#include "walk/object_file.h"

ObjectFile object_file_open(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;

    /* Any other file may be mapped shared, and then holds what the program stored. */
    for (const DebugInfo *info = NULL; path && (info = VG_(next_DebugInfo)(info));) {
        if (VG_(strcmp)(path, VG_(DebugInfo_get_filename)(info)) == 0)
            return (ObjectFile){VG_(fd_open)(path, VKI_O_RDONLY, 0),
                                segment->start - (Addr)segment->offset};
    }
    return (ObjectFile){.descriptor = -1};
}

void object_file_close(ObjectFile file)
{
    if (file.descriptor >= 0)
        VG_(close)(file.descriptor);
}

Bool object_file_has_word(ObjectFile file, const Addr *word)
{
    Addr stored;

    return file.descriptor >= 0 &&
           VG_(lseek)(file.descriptor, (Off64T)((Addr)word - file.origin), VKI_SEEK_SET) >= 0 &&
           VG_(read)(file.descriptor, &stored, sizeof stored) == sizeof stored && stored == *word;
}

/* Some of Valgrind's files are mapped as the program's: its preload objects, and a page of the
 * tool. */
#pragma once

#include "core/base/text.h"
#include "valgrind/platform/valgrind_api.h"

static inline Bool segment_is_valgrinds(const NSegment *segment)
{
    const HChar *path = segment_path(segment);

    return path && (text_starts_with(text_file_name(path), "vgpreload_") ||
                    segment->ino == VG_(am_find_nsegment)((Addr)text_file_name)->ino);
}

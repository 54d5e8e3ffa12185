/* Reads part of a file, through the host's calls. */
#pragma once

#include "core/saving/file_calls.h"

/* False unless the file has all those bytes. */
static inline bool file_read_whole(int descriptor, ULong offset, void *to, size_t size)
{
    for (size_t done = 0, count; done < size; done += count) {
        count = size - done;
        if (offset > (ULong)INT64_MAX - size ||
            host_read_at(descriptor, offset + done, (char *)to + done, &count) || !count)
            return false;
    }
    return true;
}

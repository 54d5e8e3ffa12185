/* What leakwalk-native has outside the folders that are fuzzed. */
#include <stdlib.h>

#include "record/process/process.h"
#include "record/saving/recorder.h"

/* The listener's. */
bool process_has_plain_name(void)
{
    return true;
}

/* Only our own allocator calls these, and the observer's link drops that. */
Addr process_map_heap(size_t bytes)
{
    (void)bytes;
    abort();
}

bool process_unmap_heap(Addr start, size_t bytes)
{
    return process_map_heap(start + bytes);
}

bool process_discard_pages(Addr start, size_t bytes)
{
    return process_map_heap(start + bytes);
}

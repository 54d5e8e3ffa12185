#include "record/process/pagemap.h"

#include "core/saving/file_reading.h"
#include "record/process/process.h"

/* The flags are an entry's three highest bits. */
bool pagemap_read(int descriptor, ULong start, uint8_t *flags, unsigned pages)
{
    ULong entries[PAGEMAP_MOST_PAGES] = {0};

    CHECK(pages <= PAGEMAP_MOST_PAGES);
    if (descriptor < 0 ||
        !file_read_whole(descriptor, start / process_page_bytes() * sizeof *entries, entries,
                         pages * sizeof *entries))
        return false;
    for (unsigned i = 0; i < pages; i++)
        flags[i] = entries[i] >> 61;
    return true;
}

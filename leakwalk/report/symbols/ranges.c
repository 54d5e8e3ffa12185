#include "report/symbols/ranges.h"

#include "core/base/containers.h"

static int by_start(const void *first, const void *second)
{
    return THREE_WAY(((const Range *)first)->start, ((const Range *)second)->start);
}

void ranges_sort(Array *ranges)
{
    array_sort(ranges, by_start);
}

const Range *ranges_find(const Array *sorted, guint64 address)
{
    guint low = 0;

    for (guint high = sorted->count; low < high;) {
        guint middle = low + (high - low) / 2;

        if (ARRAY_AT(Range, sorted, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const Range *range = low ? ARRAY_AT(Range, sorted, low - 1) : NULL;
    return range && address < range->end ? range : NULL;
}

#include "report/symbols/ranges.h"

#include "base/containers.h"

static int by_start(const void *first, const void *second)
{
    return THREE_WAY(((const Range *)first)->start, ((const Range *)second)->start);
}

void ranges_sort(GArray *ranges)
{
    g_array_sort(ranges, by_start); /* GLib's sort is stable. */
}

const Range *ranges_find(const GArray *sorted, guint64 address)
{
    guint low = 0;

    for (guint high = sorted->len; low < high;) {
        guint middle = low + (high - low) / 2;

        if (g_array_index(sorted, Range, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const Range *range = low ? &g_array_index(sorted, Range, low - 1) : NULL;
    return range && address < range->end ? range : NULL;
}

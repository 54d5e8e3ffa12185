#include "output/trend_listing.h"

#include "blame/trends.h"

void list_trends(Printer print, UInt most)
{
    XArray *trends = trends_find();

    for (UInt i = 0; i < MIN(most, (UInt)array_size(trends)); i++) {
        const Trend *trend = ARRAY_AT(Trend, trends, i);
        Bool is_slow = trend->bytes_per_second < 100;

        if (i == 0)
            print("Growing steadily:\n");
        print("%'14llu B/%s from %s\n", (ULong)(trend->bytes_per_second * (is_slow ? 3600 : 1)),
              is_slow ? "hour" : "s", trend->label);
    }
    VG_(deleteXA)(trends);
}

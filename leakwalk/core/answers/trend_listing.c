#include "core/answers/trend_listing.h"

#include "core/base/text.h"
#include "core/blame/trends.h"

void list_trends(Output *out, const History *history, unsigned most)
{
    Array *trends = trends_find(history);

    for (unsigned i = 0; i < MIN(most, (unsigned)array_size(trends)); i++) {
        const Trend *trend = ARRAY_AT(Trend, trends, i);
        bool is_slow = trend->bytes_per_second < 100;

        if (i == 0)
            print(out, "Growing steadily:\n");
        print(out, "%14s B/%s from %s\n",
              text_number((Long)(trend->bytes_per_second * (is_slow ? 3600 : 1))),
              is_slow ? "hour" : "s", trend->label);
    }
    array_delete(trends);
}

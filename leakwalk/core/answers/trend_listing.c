#include "core/answers/trend_listing.h"

#include "core/base/text.h"
#include "core/blame/trends.h"

static BriefText brief_rate(Resource resource, double per_second, int width)
{
    bool is_slow = per_second < (resource_names[resource].has_bytes ? 100 : 10);
    Long rate = (Long)(per_second * (is_slow ? 3600 : 1));
    BriefText number = brief_number(rate);

    return brief_format("%*s%s %s/%s", MAX(width - (int)strlen(number.text), 0), "", number.text,
                        text_unit(resource, rate), is_slow ? "hour" : "s");
}

void list_trends(Output *out, const History *history, unsigned most)
{
    Array *trends = trends_find(history);
    Resource resource = history->resource;

    for (unsigned i = 0; i < MIN(most, (unsigned)array_size(trends)); i++) {
        const Trend *trend = ARRAY_AT(Trend, trends, i);

        if (i == 0 && resource == RESOURCE_HEAP)
            print(out, "Growing steadily:\n");
        else if (i == 0)
            print(out, "Growing steadily, in %ss %s:\n", resource_names[resource].item,
                  resource_names[resource].state);
        print(out, "%s from %s\n", brief_rate(resource, trend->bytes_per_second, 14).text,
              trend->label);
    }
    array_delete(trends);
}

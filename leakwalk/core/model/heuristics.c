#include "core/model/heuristics.h"

#include "core/base/option_values.h"
#include "core/base/text.h"

bool heuristics_from_text(const char *text, unsigned *heuristics)
{
    enum { NAMED_ALL = 2 * HEURISTIC_OFFSETS };
    unsigned named;

    if (!text_to_set(text, HEURISTIC_NAMES ",all", &named))
        return false;
    if (!strchr(text, ',') && (named & NAMED_ALL))
        named = NAMED_ALL;
    *heuristics = named & NAMED_ALL ? (named - NAMED_ALL) | HEURISTICS_ALL : named;
    return true;
}

unsigned heuristics_parse(const char *argument, const char *value)
{
    unsigned heuristics;

    return heuristics_from_text(value, &heuristics) ? heuristics
                                                    : parse_set(argument, value, HEURISTIC_NAMES);
}

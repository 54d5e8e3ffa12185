#include "core/questions/figures.h"

#include "core/base/text.h"
#include "core/blame/ranking.h"
#include "core/questions/inquiry.h"

static void print_lines(Output *out, const char *word, const Array *usage)
{
    Array *ranks = ranking_of(usage);

    for (size_t i = 0; i < array_size(ranks); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);

        if (rank->bytes || rank->blocks)
            print(out, "%s %lld %lld %s\n", word, rank->bytes, rank->blocks, rank->label);
    }
    array_delete(ranks);
}

void figures_print(Output *out, const Profile *profile, const Array *growth)
{
    Share live = usage_total(profile->measures[MEASURE_LIVE]);
    const MarkNote *mark = profile_find_mark(profile, NULL);

    print(out, "command %s\n", text_escaped(profile->run.command, ""));
    print(out, "heap %lld %lld %lld\n", live.bytes, live.blocks,
          MAX(usage_total(profile->measures[MEASURE_PEAK]).bytes, live.bytes));
    for (size_t i = 0; i < array_size(profile->readings); i++) {
        const ProcessReading *reading = ARRAY_AT(ProcessReading, profile->readings, i);

        print(out, "reading %llu %llu %llu\n", reading->moment.milliseconds,
              reading->amounts[RESOURCE_HEAP], reading->resident.bytes);
    }
    if (mark)
        print(out, "mark %llu %lld %s\n", mark->moment.milliseconds, usage_total(growth).bytes,
              text_escaped(mark->name, ""));
    print_lines(out, "line", profile->measures[MEASURE_LIVE]);
    print_lines(out, "growth", growth);
}

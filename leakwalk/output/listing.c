#include "output/listing.h"

#include "base/text.h"
#include "blame/labels.h"
#include "blame/trends.h"

void list_stack(Printer print, View view)
{
    for (const HChar *word = "at"; view_frame(view); view = view_outer(view), word = "by") {
        SourceFrame *frame = view_frame(view);

        if (frame->kind == SOURCE_NOTE)
            print("   %s\n", label_frame(frame));
        else
            print("   %s 0x%lX: %s\n", word, frame->address, label_frame(frame));
    }
}

static void list_callers(Printer print, ContextId context)
{
    View view = view_outer(view_blamed(context, BLAME_USER));

    for (Int shown = 1; view_frame(view) && shown < VG_(clo_backtrace_size); shown++) {
        print("%16s by %s\n", "", label_frame(view_frame(view)));
        view = view_outer(view);
    }
}

static void list_rank(Printer print, const Rank *rank, Long total, ListStyle style)
{
    HChar bytes[32];

    VG_(sprintf)(bytes, "%s%'lld", style.as_growth ? "+" : "", rank->bytes);
    if (style.as_growth)
        print("%14s B in %s%'lld block%s from %s\n", bytes, rank->blocks < 0 ? "" : "+",
              rank->blocks, plural(rank->blocks), rank->label);
    else
        print("%14s B (%.1f%%) in %'lld block%s from %s\n", bytes,
              100.0 * (double)rank->bytes / (double)total, rank->blocks, plural(rank->blocks),
              rank->label);
    if (style.with_stacks)
        list_callers(print, rank->largest.context);
}

UInt list_sites(Printer print, XArray *usage, ListStyle style)
{
    Long total = usage_total(usage).bytes;
    XArray *ranks = ranking_of(usage);
    UInt listed = 0;

    for (; listed < MIN(style.most, (UInt)array_size(ranks)); listed++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, listed);

        if (rank->bytes <= 0)
            break;
        list_rank(print, rank, total, style);
    }
    VG_(deleteXA)(ranks);
    return listed;
}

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

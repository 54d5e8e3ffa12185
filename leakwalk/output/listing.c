#include "output/listing.h"

#include "base/text.h"
#include "blame/labels.h"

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
    View view = view_outer(view_for_lists(context));

    for (Int shown = 1; view_frame(view) && shown < VG_(clo_backtrace_size); shown++) {
        print("%16s by %s\n", "", label_frame(view_frame(view)));
        view = view_outer(view);
    }
}

static void list_rank(Printer print, const Rank *rank, Long total, ListStyle style)
{
    const HChar *bytes = text_number(rank->bytes);
    const HChar *blocks =
        text_format("%s block%s", text_number(rank->blocks), plural(rank->blocks));

    if (style.as_growth)
        print("%14s B in %s%s from %s\n", text_format("+%s", bytes), rank->blocks < 0 ? "" : "+",
              blocks, rank->label);
    else
        print("%14s B (%.1f%%) in %s from %s\n", bytes, 100.0 * (double)rank->bytes / (double)total,
              blocks, rank->label);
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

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
    NumberText bytes = number_with_commas(rank->bytes);

    if (style.as_growth)
        print("%*s%s B in %s%s block%s from %s\n", MAX(14 - (Int)VG_(strlen)(bytes.text), 1), "+",
              bytes.text, rank->blocks < 0 ? "" : "+", text_number(rank->blocks),
              plural(rank->blocks), rank->label);
    else
        print("%14s B (%.1f%%) in %s block%s from %s\n", bytes.text,
              100.0 * (double)rank->bytes / (double)total, text_number(rank->blocks),
              plural(rank->blocks), rank->label);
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

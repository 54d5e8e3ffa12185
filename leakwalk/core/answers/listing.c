#include "core/answers/listing.h"

#include "core/base/text.h"
#include "core/blame/labels.h"

void list_stack(Output *out, View view)
{
    for (const char *word = "at"; view_frame(view); view = view_outer(view), word = "by") {
        SourceFrame *frame = view_frame(view);

        if (frame->kind == SOURCE_NOTE)
            print(out, "   %s\n", label_frame(frame));
        else
            print(out, "   %s 0x%lX: %s\n", word, frame->address, label_frame(frame));
    }
}

static void list_callers(Output *out, ContextId context, unsigned most)
{
    View view = view_outer(view_for_lists(context));

    for (unsigned shown = 0; view_frame(view) && shown < most; shown++) {
        print(out, "%16s by %s\n", "", label_frame(view_frame(view)));
        view = view_outer(view);
    }
}

static void list_rank(Output *out, const Rank *rank, Long total, ListStyle style)
{
    BriefText bytes = brief_number(rank->bytes);
    BriefText unit = brief_unit(style.resource, rank->bytes);

    if (style.as_growth)
        print(out, "%*s%s %s", MAX(14 - (int)strlen(bytes.text), 1), "+", bytes.text, unit.text);
    else
        print(out, "%14s %s (%.1f%%)", bytes.text, unit.text,
              100.0 * (double)rank->bytes / (double)total);
    if (resource_names[style.resource].has_bytes)
        print(out, " in %s%s %s%s", style.as_growth && rank->blocks >= 0 ? "+" : "",
              text_number(rank->blocks), resource_names[style.resource].item, plural(rank->blocks));
    print(out, " from %s\n", rank->label);
    if (style.callers && rank->largest.bytes != rank->bytes)
        print(out, "%16s the largest of its %s stacks, with %s%s %s, is called\n", "",
              text_number(rank->stacks), style.as_growth ? "+" : "",
              text_number(rank->largest.bytes), text_unit(style.resource, rank->largest.bytes));
    list_callers(out, rank->largest.context, style.callers);
}

unsigned list_sites(Output *out, const Array *usage, ListStyle style)
{
    Long total = usage_total(usage).bytes;
    Array *ranks = ranking_of(usage);
    unsigned listed = 0;

    for (; listed < MIN(style.most, (unsigned)array_size(ranks)); listed++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, listed);

        if (rank->bytes < MAX(style.least_bytes, 1))
            break;
        list_rank(out, rank, total, style);
    }
    array_delete(ranks);
    if (listed)
        list_passed_wrappers(out, usage);
    return listed;
}

void list_passed_wrappers(Output *out, const Array *usage)
{
    enum { MOST_NAMED = 5 };
    Array *wrappers = ranking_of_wrappers(usage);
    size_t count = array_size(wrappers);

    for (size_t i = 0; i < MIN(count, MOST_NAMED); i++)
        print(out, "%s %s", i ? "," : "Wrappers passed over:", ARRAY_AT(Rank, wrappers, i)->label);
    if (count > MOST_NAMED)
        print(out, " and %zu more", count - MOST_NAMED);
    if (count)
        print(out, " (skip-wrappers=no shows them)\n");
    array_delete(wrappers);
}

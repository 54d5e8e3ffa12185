#include "core/questions/answers.h"

#include "core/answers/idle_text.h"
#include "core/answers/inspection.h"
#include "core/answers/listing.h"
#include "core/answers/retainers.h"
#include "core/answers/trend_listing.h"

enum { ROWS_SHOWN = 10, LINES_EXPLAINED = 5, PICKS = 20, CHAINS_OF_AN_IDLE_LINE = 2 };

/* What an answer from the graph is given. Each answer uses one of the last four fields. */
typedef struct {
    Inquiry *inquiry;
    unsigned rows;
    Addr address;
    Question why;
    IdleQuestion idle;
} Asked;

static void walk(Asked *asked, GraphAnswer answer)
{
    asked->inquiry->respondent->walk(asked->inquiry, true, answer, asked);
}

void answer_top(Inquiry *inquiry)
{
    ListStyle style = {.callers = inquiry->respondent->callers};

    if (!inquiry_rows(inquiry, ROWS_SHOWN, &style.most))
        return;
    const Profile *profile = inquiry->respondent->profile(inquiry, false);

    print(inquiry->out, "Live: %s B. At the peak: %s B.\n",
          text_number(usage_total(profile->measures[MEASURE_LIVE]).bytes),
          text_number(usage_total(profile->measures[MEASURE_PEAK]).bytes));
    list_sites(inquiry->out, profile->measures[MEASURE_LIVE], style);
    for (Resource resource = 0; resource < RESOURCES; resource++)
        list_trends(inquiry->out, &profile->histories[resource], style.most);
}

/* A line is named by its whole label, or by the place that the label has in brackets. */
static bool names_line(const char *name, const char *label)
{
    size_t length = strlen(name);
    size_t whole = strlen(label);

    return strcmp(name, label) == 0 || (whole > length + 2 && label[whole - length - 2] == '(' &&
                                        strncmp(label + whole - length - 1, name, length) == 0);
}

/* Reads all the rest. Gives the line's part of the live usage, or fails the inquiry if none. */
static Array *read_line(Inquiry *inquiry)
{
    const Array *live = inquiry->respondent->profile(inquiry, false)->measures[MEASURE_LIVE];
    Array *usage = NEW_ARRAY(Share);

    for (size_t i = 0; i < array_size(live); i++) {
        const Share *share = ARRAY_AT(Share, live, i);

        if (names_line(inquiry->rest, ranking_label(share->context)))
            array_add(usage, share);
    }
    if (!*inquiry->rest)
        inquiry_fail(inquiry, "name a line as 'top' does, as in 'line server.c:15'");
    else if (!array_size(usage))
        inquiry_fail(inquiry, "no live block is from the line '%s'; 'top' lists the lines",
                     inquiry->rest);
    return usage;
}

static int most_bytes_first(const void *first, const void *second)
{
    return THREE_WAY(((const Share *)second)->bytes, ((const Share *)first)->bytes);
}

void answer_line(Inquiry *inquiry)
{
    Array *usage = read_line(inquiry);
    size_t shown = MIN(array_size(usage), inquiry->respondent->rows ?: ROWS_SHOWN);
    Share rest = usage_total(usage);

    array_sort(usage, most_bytes_first);
    for (size_t i = 0; i < shown; i++) {
        Share share = *ARRAY_AT(Share, usage, i);

        print(inquiry->out, "%s\n", text_amount(RESOURCE_HEAP, share));
        list_stack(inquiry->out, view_for_lists(share.context));
        rest.bytes -= share.bytes;
        rest.blocks -= share.blocks;
    }
    if (shown < array_size(usage))
        print(inquiry->out, "%s from %zu more stack%s\n", text_amount(RESOURCE_HEAP, rest),
              array_size(usage) - shown, plural(array_size(usage) - shown));
    array_delete(usage);
}

static bool read_growth(Inquiry *inquiry, Question *question)
{
    MarkNote mark;

    if (!inquiry_mark_and_rows(inquiry, LINES_EXPLAINED, &mark, &question->count))
        return false;
    question->since = mark.epoch;
    question->growth = inquiry->respondent->growth_since(inquiry, &mark);
    return !inquiry->has_failed;
}

static bool read_picks(Inquiry *inquiry, Question *question)
{
    static unsigned next_seed = 1;
    ULong seed = next_seed++;

    *question = (Question){ABOUT_PICKS, .count = PICKS};
    if (!inquiry_count_in(inquiry, inquiry_word(inquiry), &question->count))
        return false;

    const char *word = inquiry_word(inquiry);
    if (word && !text_to_number(word, ~0U, &seed)) {
        inquiry_fail(inquiry, "a seed is a number from 0 to %u", ~0U);
        return false;
    }
    question->seed = seed;
    return inquiry_ends(inquiry);
}

bool why_read(Inquiry *inquiry, Question *question)
{
    *question = (Question){.subject = ABOUT_LINES};
    if (!*inquiry->rest || inquiry_takes(inquiry, "top"))
        return inquiry_rows(inquiry, LINES_EXPLAINED, &question->count);
    if (inquiry->respondent->growth_since && inquiry_takes(inquiry, "growth"))
        return read_growth(inquiry, question);
    if (inquiry->respondent->growth_since && text_starts_with(inquiry->rest, "line ")) {
        inquiry_word(inquiry);
        *question = (Question){ABOUT_LINES, LINES_EXPLAINED, .growth = read_line(inquiry)};
        return !inquiry->has_failed;
    }
    if (inquiry_takes(inquiry, "random"))
        return read_picks(inquiry, question);
    if (is_digit(*inquiry->rest)) {
        question->subject = ABOUT_ADDRESS;
        return inquiry_address(inquiry, &question->address);
    }
    /* A C++ name can have spaces. */
    *question = (Question){ABOUT_FUNCTION, .function = inquiry->rest};
    return true;
}

static void print_why(const Graph *graph, void *data)
{
    const Asked *asked = data;

    why_print(asked->inquiry->out, graph, &asked->why);
}

void answer_why(Inquiry *inquiry)
{
    Asked asked = {.inquiry = inquiry};

    if (why_read(inquiry, &asked.why))
        walk(&asked, print_why);
    array_delete((Array *)asked.why.growth);
}

static void print_referrers(const Graph *graph, void *data)
{
    const Asked *asked = data;

    referrers_print(asked->inquiry->out, graph, asked->address);
}

void answer_who_points_at(Inquiry *inquiry)
{
    Asked asked = {.inquiry = inquiry};

    if (inquiry_address(inquiry, &asked.address))
        walk(&asked, print_referrers);
}

static void print_retainers(const Graph *graph, void *data)
{
    const Asked *asked = data;
    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, asked->rows);

    retainers_print(asked->inquiry->out, graph, &retainers);
}

void answer_retainers(Inquiry *inquiry)
{
    Asked asked = {.inquiry = inquiry};

    if (inquiry_rows(inquiry, ROWS_SHOWN, &asked.rows))
        walk(&asked, print_retainers);
}

static void print_types(const Graph *graph, void *data)
{
    const Asked *asked = data;

    types_print(asked->inquiry->out, graph, asked->rows);
}

void answer_types(Inquiry *inquiry)
{
    Asked asked = {.inquiry = inquiry};

    if (inquiry_rows(inquiry, ROWS_SHOWN, &asked.rows))
        inquiry->respondent->walk(inquiry, false, print_types, &asked);
}

IdleQuestion idle_question(unsigned lines, const MarkNote *mark)
{
    return (IdleQuestion){lines, CHAINS_OF_AN_IDLE_LINE, .since = mark ? mark->epoch : 0,
                          .moment =
                              mark ? text_format("mark '%s'", text_escaped(mark->name, "")) : NULL};
}

static void print_idle(const Graph *graph, void *data)
{
    const Asked *asked = data;
    const Profile *profile = asked->inquiry->respondent->profile(asked->inquiry, true);
    IdleAnswer answer = idle_in_graph(graph, &profile->use, asked->idle);

    idle_print(asked->inquiry->out, &answer, profile->run.time_unit);
}

void answer_idle(Inquiry *inquiry)
{
    const Profile *profile = inquiry->respondent->profile(inquiry, true);
    /* With no mark at all, the question is about most of the run. */
    bool has_mark = array_size(profile->marks) || (*inquiry->rest && !is_digit(*inquiry->rest));
    MarkNote mark;
    unsigned lines;

    if (!profile->use.groups)
        inquiry_fail(inquiry, "accesses are followed only in a run with --track=use");
    else if (has_mark ? inquiry_mark_and_rows(inquiry, LINES_EXPLAINED, &mark, &lines)
                      : inquiry_rows(inquiry, LINES_EXPLAINED, &lines))
        walk(&(Asked){inquiry, .idle = idle_question(lines, has_mark ? &mark : NULL)}, print_idle);
}

void block_print(Output *out, Addr address, const FoundBlock *block)
{
    if (!block) {
        print(out, "0x%lX is in no live block.\n", address);
        return;
    }
    print(out, "0x%lX is %s B into a block of %s B at 0x%lX, allocated%s\n", address,
          text_number((Long)(address - block->start)), text_number((Long)block->size), block->start,
          block->thread ? text_brief(" by thread %u", *block->thread) : "");
    list_stack(out, view_for_files(block->context));
}

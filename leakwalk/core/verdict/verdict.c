#include "core/verdict/verdict.h"

#include "core/answers/clues.h"
#include "core/answers/trend_listing.h"
#include "core/blame/labels.h"
#include "core/blame/trends.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/finding_rules.h"

const char *const finding_kind_names[FINDING_KINDS] = {"lost", "growing", "piled-up", "pinned",
                                                       "unexplained"};

enum { MIB = 1 << 20 };

/* Not interned, since a script can ask for the verdict without end. */
static char *take_text(Buffer *buffer)
{
    char *text = text_copy(buffer_text(buffer));

    buffer_destroy(buffer);
    return text;
}

static PRINTF_LIKE(1, 2) char *new_text(const char *format, ...)
{
    Buffer buffer = buffer_start();
    va_list arguments;

    va_start(arguments, format);
    platform_print(&buffer.out, format, arguments);
    va_end(arguments);
    return take_text(&buffer);
}

#define SAY(sentences, ...) array_add(sentences, &(char *){new_text(__VA_ARGS__)})
#define text_megabytes(bytes) text_brief("%s MB", text_number(((bytes) + MIB / 2) / MIB))

static Long live_bytes_of(const Profile *profile, const char *line)
{
    const Array *live = profile->measures[MEASURE_LIVE];
    Long bytes = 0;

    for (size_t i = 0; i < array_size(live); i++) {
        if (ranking_label(ARRAY_AT(Share, live, i)->context) == line)
            bytes += ARRAY_AT(Share, live, i)->bytes;
    }
    return bytes;
}

static char *sentence_for(const Finding *finding, const Profile *profile)
{
    static const char *const states[RESOURCES] = {
        [RESOURCE_HEAP] = "piled up",
        [RESOURCE_ANONYMOUS] = "of anonymous memory piled up",
        [RESOURCE_FILES] = "of files piled up",
        [RESOURCE_THREADS] = "ended and were never joined",
        [RESOURCE_DESCRIPTORS] = "open"};

    if (finding->kind == FINDING_UNEXPLAINED)
        return new_text("Most of the memory is unexplained: %s of the %s in RAM are not the heap's",
                        text_megabytes(finding->amount.bytes),
                        text_megabytes(profile_most_resident(profile)));
    if (finding->kind == FINDING_PINNED)
        return new_text("Pinned: %s by %s B from %s", text_megabytes(finding->amount.bytes),
                        text_number(live_bytes_of(profile, finding->line)), finding->line);
    return new_text("%s %s, from %s", text_amount(finding->resource, finding->amount),
                    finding->kind == FINDING_LOST ? "lost" : states[finding->resource],
                    finding->line);
}

static const char *holder_at(const Finding *finding, size_t index)
{
    return *ARRAY_AT(const char *, finding->holders, index);
}

/* How many of its first holders an earlier finding has already listed. */
static size_t holders_told(const Finding *finding, const Finding *first)
{
    size_t most = 0;

    for (const Finding *above = first; above < finding; above++) {
        size_t same = 0;

        while (same < MIN(array_size(finding->holders), array_size(above->holders)) &&
               holder_at(finding, same) == holder_at(above, same))
            same++;
        most = MAX(most, same);
    }
    return most;
}

/* A long chain is cut to its root and its last few links. */
static void say_holders(Finding *finding, size_t told)
{
    enum { MOST_LINKS = 3 };
    size_t count = array_size(finding->holders);
    size_t from = MAX(MAX(told, 1), count > MOST_LINKS ? count - MOST_LINKS : 0);
    Buffer text = buffer_start();

    print(&text.out, "Held by %s", holder_at(finding, 0));
    if (told > 1)
        print(&text.out, ", as above");
    if (from > MAX(told, 1))
        print(&text.out, " -> ...");
    for (size_t i = from; i < count; i++)
        print(&text.out, " -> %s", holder_at(finding, i));
    array_add(finding->details, &(char *){take_text(&text)});
    if (finding->stored_in)
        SAY(finding->details, "Stored in %s", finding->stored_in);
}

/* Whether the blocks are used tells a leak from a cache that works. */
static void say_use(Finding *finding, const Array *groups)
{
    static const char *const ways[UNUSED_KINDS] = {"Never touched", "Never read",
                                                   "Idle for most of the run"};
    Long bytes[USE_KINDS] = {0};

    for (size_t i = 0; i < array_size(groups); i++) {
        const UseGroup *group = ARRAY_AT(UseGroup, groups, i);

        if (group->fate != FATE_FREED && ranking_label(group->share.context) == finding->line)
            bytes[group->kind] += group->share.bytes;
    }
    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        if (bytes[kind] > finding->amount.bytes / 4)
            SAY(finding->details, "%s: %s B of them", ways[kind], text_number(bytes[kind]));
    }
    if (bytes[USE_BUSY] > finding->amount.bytes / 10 * 9)
        SAY(finding->details,
            "In use: they are read, and were accessed in the second half of the run");
}

static void say_clues(Finding *finding)
{
    enum { MOST = 2 };

    for (size_t i = 0; i < MIN(clues_shown(finding->clues), MOST); i++) {
        Buffer text = buffer_start();

        clue_print(&text.out, array_at(finding->clues, i));
        array_add(finding->details, &(char *){take_text(&text)});
    }
}

static bool is_in_program(const SourceFrame *frame)
{
    return frame->object && !strstr(text_file_name(frame->object->path), ".so");
}

/* The nearest callers that have names and, if those are a library's, the program's own line. */
static void say_callers(Finding *finding)
{
    enum { NEAREST = 3 };
    View view = view_for_lists(finding->amount.context);
    bool has_own_line = is_in_program(view_frame(view));
    bool has_skipped = false;
    unsigned shown = 0;
    Buffer text = buffer_start();

    for (view = view_outer(view); view_frame(view); view = view_outer(view)) {
        SourceFrame *frame = view_frame(view);
        bool is_first_own = !has_own_line && is_in_program(frame);

        if (!is_first_own && (shown >= NEAREST || !frame->function || frame->kind == SOURCE_NOTE ||
                              frame_has_role(frame, ROLE_LIBRARY | ROLE_BELOW_MAIN))) {
            has_skipped = true;
            continue;
        }
        print(&text.out, "%s%s%s", shown++ ? " <- " : "", has_skipped ? "... <- " : "",
              frame->file || is_first_own ? label_frame(frame) : label_function(frame));
        has_own_line |= is_first_own;
        has_skipped = false;
    }
    if (shown)
        SAY(finding->details, "%s by %s",
            finding->stacks > 1 ? "Its largest stack is called" : "Called", buffer_text(&text));
    buffer_destroy(&text);
}

static void say_where_else(Finding *finding, const Profile *profile)
{
    Array *ranks = ranking_of(profile->measures[measure_of(RESOURCE_ANONYMOUS)]);
    const Rank *largest = array_size(ranks) ? ARRAY_AT(Rank, ranks, 0) : NULL;

    if (largest && largest->bytes >= finding->amount.bytes / 2)
        SAY(finding->details,
            "%s mapped %s. If that is an allocator, name its functions with --heap-fn.",
            largest->label, text_megabytes(largest->bytes));
    else
        SAY(finding->details,
            "They may be static data, stacks, or an allocator that is not known.");
    array_delete(ranks);
}

static void describe(Finding *finding, const Finding *first, const Profile *profile)
{
    finding->sentence = sentence_for(finding, profile);
    finding->details = NEW_ARRAY(char *);
    if (finding->line)
        say_callers(finding);
    if (finding->holders)
        say_holders(finding, holders_told(finding, first));
    say_clues(finding);
    if (finding_can_have_holders(finding))
        say_use(finding, profile->use.groups);
    if (finding->per_second > 0)
        SAY(finding->details, "Still growing, by %s.",
            brief_rate(finding->resource, finding->per_second, 0).text);
    if (finding->measure == MEASURE_PEAK)
        SAY(finding->details, "That was at the peak. They were freed only near the end.");
    if (finding->kind == FINDING_PINNED)
        SAY(finding->details, "They lie among freed blocks, which the allocator cannot give back.");
    if (finding->kind == FINDING_UNEXPLAINED)
        say_where_else(finding, profile);
}

static void say_that_none_is_found(Array *remarks, const Profile *profile)
{
    const Array *leaked = profile->measures[MEASURE_LEAKED];

    if (!leaked)
        SAY(remarks, "No finding: nothing large keeps growing. Lost blocks were not looked for.");
    else if (usage_total(leaked).blocks)
        SAY(remarks,
            "No finding: nothing large keeps growing. What is lost is little, or suppressed: %s.",
            text_share(usage_total(leaked)));
    else
        SAY(remarks, "No finding: nothing large keeps growing, and nothing is lost.");
}

/* Many blocks are left of a heap that was far larger, and the program's allocator did not run. */
static bool may_be_pinned(const Profile *profile)
{
    enum { LEAST_BLOCKS = 1000 };
    Share live = usage_total(profile->measures[MEASURE_LIVE]);
    Share peak = usage_total(profile->measures[MEASURE_PEAK]);

    return !profile->measures[MEASURE_PINNED] && !profile->run.counts_pages &&
           peak.bytes >= 8 * MIB && live.bytes < peak.bytes / 4 && live.blocks >= LEAST_BLOCKS &&
           live.blocks >= peak.blocks / 100;
}

static const Finding *first_without_holders(const Verdict *verdict)
{
    for (size_t i = 0; i < array_size(verdict->findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, verdict->findings, i);

        if (finding_can_have_holders(finding) && !finding->holders)
            return finding;
    }
    return NULL;
}

bool verdict_wants_graph(const Verdict *verdict)
{
    return first_without_holders(verdict) != NULL;
}

/* Only one next step is suggested, for the largest finding. */
static void add_remarks(Verdict *verdict, const Profile *profile)
{
    const Finding *top = array_size(verdict->findings) ? array_at(verdict->findings, 0) : NULL;
    bool walk_has_failed = profile->walk.failure && !profile->measures[MEASURE_LEAKED];

    if (!top)
        say_that_none_is_found(verdict->remarks, profile);
    if (!top && may_be_pinned(profile))
        SAY(verdict->remarks,
            "The heap fell far below its peak, but leakwalk's allocator ran, so its slack is not "
            "the program's. To see what pins free memory, run it with --heaps=libc.");
    if (walk_has_failed)
        SAY(verdict->remarks, "The heap was not walked for leaks, because %s.",
            profile->walk.failure);
    if (!top)
        return;
    if (top->kind == FINDING_PILED_UP && top->resource != RESOURCE_THREADS &&
        !(top->resource == RESOURCE_HEAP && profile->use.groups))
        SAY(verdict->remarks,
            "This run cannot tell a leak from a cache or a pool that is still filling.");
    if (top->kind == FINDING_UNEXPLAINED)
        SAY(verdict->remarks, "To see all the memory, run it with --pages-as-heap=yes.");
    else if (top->kind == FINDING_LOST && !(profile->run.tracked & TRACK_POINTERS) &&
             !clues_shown(top->clues))
        SAY(verdict->remarks, "To see where it is lost, run it under Valgrind with --track=all.");
    else if (top == first_without_holders(verdict))
        SAY(verdict->remarks, "To see what holds it, run it with --why=3%s.",
            top->measure == MEASURE_PEAK ? " --why-at=peak" : "");
    else if (finding_can_have_holders(top) && !profile->run.tracked)
        SAY(verdict->remarks, "To see who stored it, and whether it is used, run it under Valgrind "
                              "with --track=all.");
}

static void borrow_holders(Finding *finding, const Verdict *earlier)
{
    for (size_t i = 0; i < array_size(earlier->findings) && !finding->holders; i++) {
        const Finding *then = ARRAY_AT(Finding, earlier->findings, i);

        if (then->holders && then->line == finding->line && finding_can_have_holders(finding)) {
            finding->holders = array_copy(then->holders);
            finding->stored_in = then->stored_in;
            array_delete(finding->clues);
            finding->clues = then->clues ? array_copy(then->clues) : NULL;
        }
    }
}

Verdict verdict_find_with(const Profile *profile, const Graph *graph, VerdictAids aids)
{
    Verdict verdict = {.remarks = NEW_ARRAY(char *),
                       .trends = trends_find(&profile->histories[RESOURCE_HEAP])};

    verdict.findings = finding_rules_apply(profile, verdict.trends, aids.is_suppressed);
    if (graph)
        findings_add_holders(verdict.findings, graph);
    for (size_t i = 0; i < array_size(verdict.findings); i++) {
        Finding *finding = ARRAY_AT(Finding, verdict.findings, i);

        if (aids.earlier)
            borrow_holders(finding, aids.earlier);
        describe(finding, verdict.findings->elements, profile);
    }
    add_remarks(&verdict, profile);
    return verdict;
}

Verdict verdict_find(const Profile *profile, const Graph *graph)
{
    return verdict_find_with(profile, graph, (VerdictAids){0});
}

static void print_sentences(Output *out, const char *indent, const Array *sentences)
{
    for (size_t i = 0; i < array_size(sentences); i++)
        print(out, "%s%s\n", indent, *ARRAY_AT(char *, sentences, i));
}

void verdict_print(Output *out, const Verdict *verdict)
{
    for (size_t i = 0; i < array_size(verdict->findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, verdict->findings, i);

        print(out, "Finding %zu: %s\n", i + 1, finding->sentence);
        print_sentences(out, "    ", finding->details);
    }
    print_sentences(out, "", verdict->remarks);
}

static void delete_sentences(Array *sentences)
{
    for (size_t i = 0; i < array_size(sentences); i++)
        platform_release(*ARRAY_AT(char *, sentences, i));
    array_delete(sentences);
}

void verdict_destroy(Verdict *verdict)
{
    for (size_t i = 0; i < array_size(verdict->findings); i++) {
        Finding *finding = ARRAY_AT(Finding, verdict->findings, i);

        platform_release(finding->sentence);
        delete_sentences(finding->details);
        array_delete(finding->holders);
        array_delete(finding->clues);
    }
    array_delete(verdict->findings);
    delete_sentences(verdict->remarks);
    array_delete(verdict->trends);
    *verdict = (Verdict){0};
}

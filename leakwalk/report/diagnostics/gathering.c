#include "report/diagnostics/gathering.h"

#include "core/answers/clues.h"
#include "core/answers/evidence.h"
#include "core/blame/labels.h"
#include "core/verdict/headlines.h"
#include "report/profiles/saved_leaks.h"

/* One loss record of one run. */
typedef struct {
    unsigned run;
    LeakKind kind;
    bool is_error;
    Share amount;
    Array *clues;
} Sighting;

typedef struct {
    HashNode node; /* Keyed by all that tells it from another, as interned text. */
    Diagnostic diagnostic;
    Long largest;
} Merged;

/* Static, since a LossBook's functions take no data of ours. */
static struct {
    Diagnostics result;
    HashTable run_numbers, merged;
    Array *sightings;
    HashTable
        helper_lines; /* What any run shows of a line holds for all, so that they blame alike. */

    const Profile *profile; /* The one that is being read. */
    unsigned run;
    bool *suppressed_by_run; /* By context, or NULL. */
} gathering;

static const char *line_of(SourceFrame *frame)
{
    return frame ? text_format("%s %s", label_path(frame), label_frame(frame)) : "";
}

static bool is_same_place(View one, View other)
{
    return one.frames == other.frames && one.next == other.next;
}

/* The verdict's way to pass over helpers, for the stacks of one run that share a headline. */
static void note_helpers(const Array *stacks)
{
    Share largest = *ARRAY_AT(Share, stacks, stacks->count - 1); /* Records come smallest first. */
    View view = headline_of(largest.context);
    View blamed = headline_past_helpers(view, largest.context, stacks, gathering.profile);

    for (; view_frame(view) && !is_same_place(view, blamed); view = view_outer(view))
        HASH_NODE(HashNode, gathering.helper_lines, (uintptr_t)line_of(view_frame(view)));
}

static void note_helpers_from(size_t first_sighting)
{
    typedef struct {
        HashNode node; /* Keyed by the headline. */
        Array *stacks;
    } Line;
    g_auto(HashTable) lines = {0};

    for (size_t i = first_sighting; i < gathering.sightings->count; i++) {
        Share amount = ARRAY_AT(Sighting, gathering.sightings, i)->amount;
        Line *line =
            HASH_NODE(Line, lines, (uintptr_t)line_of(view_frame(headline_of(amount.context))));

        line->stacks = line->stacks ?: NEW_ARRAY(Share);
        array_add(line->stacks, &amount);
    }
    for (unsigned i = 0; i < lines.count; i++) {
        note_helpers(HASH_AT(Line, lines, i)->stacks);
        array_delete(HASH_AT(Line, lines, i)->stacks);
    }
}

static View past_helpers(View view)
{
    while (hash_find(&gathering.helper_lines, (uintptr_t)line_of(view_frame(view))) &&
           view_frame(view_outer(view)) &&
           headline_could_be(view_frame(view_outer(view)), view_frame(view)))
        view = view_outer(view);
    return view;
}

static Array *copy_of_clues(const Array *clues)
{
    Array *copy = clues_shown(clues) ? NEW_ARRAY(Clue) : NULL;

    if (copy)
        array_add_many(copy, clues->elements, clues_shown(clues));
    return copy;
}

static bool take_record(const LossReport *report, bool is_shown, bool is_error)
{
    const LossRecord *record = report->record;
    Share amount = {record->context, record->now.bytes + record->now.indirect_bytes,
                    record->now.blocks};

    if (saved_leak_is_suppressed(record) ||
        (gathering.suppressed_by_run && gathering.suppressed_by_run[record->context])) {
        if (is_shown || is_error) {
            gathering.result.suppressed.bytes += amount.bytes;
            gathering.result.suppressed.blocks += amount.blocks;
        }
        return true;
    }
    if (is_shown || is_error)
        array_add(gathering.sightings, &(Sighting){gathering.run, record->kind, is_error, amount,
                                                   copy_of_clues(record->clues)});
    return false;
}

static void add_run(Array *runs, unsigned run)
{
    for (size_t i = array_size(runs); i-- > 0;) {
        if (*ARRAY_AT(unsigned, runs, i) == run)
            return;
    }
    array_add(runs, &run);
}

/* The largest of those that are one stands for them all. */
static Diagnostic *merge(Diagnostic one, unsigned run, const char *more_key)
{
    const char *key = text_format("%s %s %s %s", one.rule, line_of(view_frame(one.allocation)),
                                  line_of(view_frame(diagnostic_view(&one))), more_key);
    Merged *merged = HASH_NODE(Merged, gathering.merged, (uintptr_t)key);
    Diagnostic *known = &merged->diagnostic;

    one.runs = known->runs ?: NEW_ARRAY(unsigned);
    add_run(one.runs, run);
    if (!known->runs || one.amount.bytes > merged->largest) {
        merged->largest = one.amount.bytes;
        one.is_error |= known->is_error;
        *known = one;
    }
    return known;
}

static void merge_sighting(const Sighting *sighting, HashTable *totals)
{
    typedef struct {
        HashNode node; /* Keyed by the Diagnostic. */
        Long bytes, blocks;
        ULong clue_count;
    } Total;
    Diagnostic *known =
        merge((Diagnostic){leak_kinds[sighting->kind].name,
                           text_format("Blocks that are %s", leak_kinds[sighting->kind].words),
                           sighting->is_error, true, RESOURCE_HEAP, sighting->amount,
                           past_helpers(headline_of(sighting->amount.context)),
                           .clues = sighting->clues, .sentence = leak_kinds[sighting->kind].words},
              sighting->run, "");
    Total *total = HASH_NODE(Total, *totals, (uintptr_t)known);

    known->amount.bytes = total->bytes += sighting->amount.bytes;
    known->amount.blocks = total->blocks += sighting->amount.blocks;
    if (diagnostic_clue(known))
        ARRAY_AT(Clue, known->clues, 0)->count = total->clue_count +=
            ARRAY_AT(Clue, sighting->clues, 0)->count;
}

static void add_detail(Diagnostic *diagnostic, const char *text)
{
    diagnostic->details = diagnostic->details ?: NEW_ARRAY(const char *);
    array_add(diagnostic->details, &(const char *){text_intern(text)});
}

/* Until now its sentence has only the words of its kind. */
static void describe_leak(Diagnostic *leak)
{
    const char *allocation =
        text_format("%s in %s block%s %s %s, allocated in %s", text_rounded(leak->amount.bytes),
                    text_number(leak->amount.blocks), plural(leak->amount.blocks),
                    leak->amount.blocks == 1 ? "is" : "are", leak->sentence,
                    label_frame(view_frame(leak->allocation)));

    leak->place = view_frame(diagnostic_view(leak));
    leak->sentence = allocation;
    for (size_t i = 0; i < array_size(leak->clues); i++) {
        const Clue *clue = array_at(leak->clues, i);
        EvidenceText evidence = evidence_text(clue);
        Buffer text = buffer_start();

        clue_print(&text.out, clue);
        if (clue == diagnostic_clue(leak))
            leak->sentence = text_finish(&text);
        else
            add_detail(leak, text_finish(&text));
        for (unsigned line = 0; line < evidence.count; line++)
            add_detail(leak, evidence.lines[line]);
    }
    if (diagnostic_clue(leak))
        add_detail(leak, allocation);
}

static void take_finding(const Finding *finding)
{
    Diagnostic one = {finding_kind_names[finding->kind],
                      "Memory or another resource that grows, or is held",
                      .resource = finding->resource,
                      .amount = finding->amount,
                      .allocation = finding->line ? finding->headline : (View){0},
                      .place = finding->place,
                      .sentence = text_intern(finding->sentence)};

    for (size_t i = 0; i < array_size(finding->details); i++)
        add_detail(&one, *ARRAY_AT(char *, finding->details, i));
    merge(one, gathering.run, text_brief("%d", finding->resource));
}

static void take_verdict(Verdict verdict)
{
    for (size_t i = 0; i < array_size(verdict.findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, verdict.findings, i);

        if (finding->kind != FINDING_LOST)
            take_finding(finding);
    }
    verdict_destroy(&verdict);
}

static void take_unchecked(const Profile *profile)
{
    const char *sentence =
        text_escaped(text_format("Lost blocks were not looked for, because %s",
                                 profile->walk.failure ?: "the run had no leak check"),
                     "");

    merge((Diagnostic){"not-checked", "A run that was not checked for leaks", true,
                       .sentence = sentence},
          gathering.run, sentence);
}

static void start_run(const Profile *profile)
{
    const char *command = text_escaped(profile->run.command, "");
    bool is_new;

    gathering.profile = profile;
    gathering.run = hash_number(&gathering.run_numbers, (uintptr_t)command, &is_new);
    if (is_new)
        array_add(gathering.result.commands, &command);
    options_apply_to(profile);
}

static void check_leaks(Input *input, LeakCheck check, bool honours_run)
{
    const Profile *profile = &input->file.profile;
    const Graph *graph = profile->run.tracked ? saved_leaks_graph(input) : NULL;
    LossBook book = saved_leaks_book(take_record, true);
    size_t first_sighting = gathering.sightings->count;

    gathering.suppressed_by_run =
        honours_run && profile->suppressed
            ? finding_mark_stacks(&(Finding){.stacks = profile->suppressed}, NULL)
            : NULL;
    check.is_full = check.prints_records = true;
    check.most_records = ~0U;
    check.saved = profile;
    leak_check(NULL, &book, graph, check);
    note_helpers_from(first_sighting);
    hash_destroy(&book.records);
    arena_free(NULL, gathering.suppressed_by_run);
}

static int weightiest_first(const void *first, const void *second)
{
    const Diagnostic *one = first;
    const Diagnostic *other = second;

    return THREE_WAY(other->is_error, one->is_error)
               ?: THREE_WAY(other->amount.bytes, one->amount.bytes) ?: strcmp(one->sentence, other->sentence);
}

static Diagnostics finish(void)
{
    g_auto(HashTable) totals = {0};

    for (size_t i = 0; i < array_size(gathering.sightings); i++)
        merge_sighting(array_at(gathering.sightings, i), &totals);
    for (unsigned i = 0; i < gathering.merged.count; i++) {
        Diagnostic *diagnostic = &HASH_AT(Merged, gathering.merged, i)->diagnostic;

        if (diagnostic->is_leak)
            describe_leak(diagnostic);
        array_add(gathering.result.all, diagnostic);
    }
    array_sort(gathering.result.all, weightiest_first);
    return gathering.result;
}

/* With no `verdict_of`, it is for `leaks`. */
static Diagnostics gather(Input *sum, LeakCheck check, Verdict (*verdict_of)(Input *input))
{
    gathering.result = (Diagnostics){NEW_ARRAY(Diagnostic), .commands = NEW_ARRAY(const char *)};
    gathering.sightings = NEW_ARRAY(Sighting);
    for (size_t i = 0; i < (sum->parts ? sum->parts->count : 1); i++) {
        Input *input = sum->parts ? *ARRAY_AT(Input *, sum->parts, i) : sum;

        start_run(&input->file.profile);
        if (verdict_of)
            take_verdict(verdict_of(input));
        else
            input_measure(input, MEASURE_LEAKED);
        if (input->file.profile.measures[MEASURE_LEAKED])
            check_leaks(input, check, verdict_of);
        else
            take_unchecked(&input->file.profile);
        input_drop_graph(input);
    }
    return finish();
}

Diagnostics diagnostics_of_leaks(Input *input)
{
    return gather(input,
                  (LeakCheck){.shown_kinds = report_options.shown_leak_kinds,
                              .error_kinds = report_options.error_leak_kinds},
                  NULL);
}

Diagnostics diagnostics_of_verdicts(Input *input, Verdict (*verdict_of)(Input *input))
{
    return gather(input, (LeakCheck){.error_kinds = 1U << LEAK_DEFINITE}, verdict_of);
}

#include "core/verdict/finding_text.h"

#include "core/answers/clues.h"
#include "core/answers/evidence.h"
#include "core/answers/trend_listing.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/blame/thresholds.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/finding_rules.h"
#include "core/verdict/sentences.h"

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
        return new_text("Most of the memory is unexplained: %s of the %s %s are not the heap's",
                        text_megabytes(finding->amount.bytes),
                        text_megabytes(profile_most_resident(profile)),
                        profile->run.is_attached ? "gained since the attach" : "in RAM");
    const char *headline = label_frame(view_frame(finding->headline));
    BriefText others = {""};

    if (finding->kind == FINDING_PINNED)
        return new_text("Pinned: %s by %s B from %s", text_megabytes(finding->amount.bytes),
                        text_number(live_bytes_of(profile, finding->line)), headline);
    if (finding->other_lines)
        others = brief_format(" and %s other line%s", text_number(finding->other_lines),
                              plural(finding->other_lines));
    return new_text("%s %s, from %s%s",
                    finding->amount.blocks ? text_amount(finding->resource, finding->amount)
                                           : text_brief("%s B", text_number(finding->amount.bytes)),
                    finding->kind == FINDING_LOST ? "lost" : states[finding->resource], headline,
                    others.text);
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

/* Whether the blocks are used tells a leak from a cache that works. Use is known of the blocks that
 * are live at the end, and else only of the whole run's, which are not the finding's amount. */
static void say_use(Finding *finding, const Array *groups)
{
    static const char *const ways[UNUSED_KINDS] = {"Never touched", "Never read",
                                                   "Idle for most of the run"};
    bool *is_findings = finding_mark_stacks(finding, NULL);
    Long bytes[USE_KINDS] = {0};
    Long all = 0;

    for (size_t i = 0; i < array_size(groups); i++) {
        const UseGroup *group = ARRAY_AT(UseGroup, groups, i);

        if (is_findings[group->share.context] && (finding->was_freed || group->fate == FATE_LIVE)) {
            bytes[group->kind] += group->share.bytes;
            all += group->share.bytes;
        }
    }
    arena_free(NULL, is_findings);
    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        if (bytes[kind] <= all / 4)
            continue;
        if (all == finding->amount.bytes)
            SAY(finding->details, "%s: %s B of them", ways[kind], text_number(bytes[kind]));
        else
            SAY(finding->details, "%s: %.0f%% of what these stacks allocated", ways[kind],
                100 * (double)bytes[kind] / (double)all);
    }
    if (!finding->was_freed && bytes[USE_BUSY] > finding->amount.bytes / 10 * 9)
        SAY(finding->details,
            "In use: they are read, and were accessed in the second half of the run");
}

static void say_clues(Finding *finding)
{
    enum { MOST = 2 };

    for (size_t i = 0; i < MIN(clues_shown(finding->clues), MOST); i++) {
        Buffer text = buffer_start();
        EvidenceText evidence = i ? (EvidenceText){0} : evidence_text(array_at(finding->clues, i));

        clue_print(&text.out, array_at(finding->clues, i));
        array_add(finding->details, &(char *){take_text(&text)});
        for (unsigned line = 0; line < evidence.count; line++)
            SAY(finding->details, "%s", evidence.lines[line]);
    }
}

static bool is_in_program(const SourceFrame *frame)
{
    return frame->object && !strstr(text_file_name(frame->object->path), ".so");
}

/* The line that lists blame, if the headline has passed over it. */
static void say_allocator(Finding *finding)
{
    if (label_frame(view_frame(finding->headline)) != finding->line)
        SAY(finding->details, "%s in %s", finding->resource == RESOURCE_HEAP ? "Allocated" : "Made",
            finding->line);
}

/* The nearest callers that have names and, if those are a library's, the program's own line. */
static void say_callers(Finding *finding)
{
    enum { NEAREST = 3 };
    View view = finding->headline;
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
            array_size(finding->stacks) > 1 ? "Its largest stack is called" : "Called",
            buffer_text(&text));
    buffer_destroy(&text);
}

static void say_where_else(Finding *finding, const Profile *profile)
{
    Array *ranks = ranking_of(profile->measures[measure_of(RESOURCE_ANONYMOUS)]);
    const Rank *largest = array_size(ranks) ? ARRAY_AT(Rank, ranks, 0) : NULL;

    if (largest && largest->bytes >= finding->amount.bytes / 2)
        SAY(finding->details, "%s mapped %s. If that is an allocator, %s.", largest->label,
            text_megabytes(largest->bytes),
            profile->run.is_native ? "leakwalk can watch it under Valgrind"
                                   : "name its functions with --heap-fn");
    else
        SAY(finding->details,
            "They may be static data, stacks, or an allocator that is not known.");
    array_delete(ranks);
}

static void say_growth(Finding *finding)
{
    const char *verb = finding->was_freed ? "It kept growing" : "Still growing";

    if (finding->gain < finding->amount.bytes / CLEAR_PART_OF_SIZE && finding->holders)
        SAY(finding->details,
            "Most of them were there early, and what is added may have another holder.");
    if (finding->rate_is_sure)
        SAY(finding->details, "%s, by %s, under steady work.", verb,
            brief_rate(finding->resource, finding->per_second, 0).text);
    else if (finding->kind == FINDING_GROWING)
        SAY(finding->details, "%s, under steady work.", verb);
    if (finding->was_freed)
        SAY(finding->details, "That was at %s peak. They were freed only near the end.",
            finding->measure == MEASURE_PEAK && finding->amount.blocks ? "the" : "their");
}

static void describe(Finding *finding, const Finding *first, const Profile *profile)
{
    finding->sentence = sentence_for(finding, profile);
    finding->details = NEW_ARRAY(char *);
    if (finding->kind == FINDING_LOST)
        say_clues(finding);
    if (finding->line && !finding->is_rest) {
        say_allocator(finding);
        say_callers(finding);
    }
    if (finding->holders)
        say_holders(finding, holders_told(finding, first));
    if (finding_can_have_holders(finding)) {
        say_clues(finding);
        say_use(finding, profile->use.groups);
    }
    say_growth(finding);
    if (finding->kind == FINDING_PINNED)
        SAY(finding->details, "They lie among freed blocks, which the allocator cannot give back.");
    if (finding->kind == FINDING_UNEXPLAINED)
        say_where_else(finding, profile);
}

void findings_describe(Array *findings, const Profile *profile)
{
    for (size_t i = 0; i < array_size(findings); i++)
        describe(ARRAY_AT(Finding, findings, i), findings->elements, profile);
}

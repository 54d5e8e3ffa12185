#include "core/verdict/finding_text.h"

#include "core/answers/clues.h"
#include "core/answers/evidence.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/blame/symbols.h"
#include "core/blame/thresholds.h"
#include "core/graph/inlining.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/finding_rules.h"
#include "core/verdict/headlines.h"
#include "core/verdict/sentences.h"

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

static BriefText brief_rounded_amount(Resource resource, Share amount)
{
    if (!resource_names[resource].has_bytes)
        return brief_amount(resource, amount);
    if (!amount.blocks)
        return brief_rounded(amount.bytes);
    return brief_format("%s in %s %s%s", text_rounded(amount.bytes), text_number(amount.blocks),
                        resource_names[resource].item, plural(amount.blocks));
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
        return text_new("Most of the memory is unexplained: %s of the %s %s are not the heap's",
                        text_rounded(finding->amount.bytes),
                        text_rounded(profile_most_resident(profile)),
                        profile->run.is_attached ? "gained since the attach" : "in RAM");
    const char *headline = label_frame(view_frame(finding->headline));
    BriefText others = {""};

    if (finding->kind == FINDING_PINNED)
        return text_new("%s %s by %s from %s",
                        profile->measures[MEASURE_PINNED] ? "Pinned:" : "Likely pinned: up to",
                        text_rounded(finding->amount.bytes),
                        text_rounded(live_bytes_of(profile, finding->line)), headline);
    if (finding->other_lines)
        others = brief_format(" and %s other line%s", text_number(finding->other_lines),
                              plural(finding->other_lines));
    return text_new(
        "%s %s, from %s%s", brief_rounded_amount(finding->resource, finding->amount).text,
        finding->kind == FINDING_LOST ? "lost" : states[finding->resource], headline, others.text);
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
    array_add(finding->details, &(char *){text_take(&text)});
    if (finding->stored_in && !text_starts_with(finding->sentence, "Stored in"))
        SAY(finding->details, "Stored in %s", finding->stored_in);
}

/* Whether the blocks are used tells a leak from a cache that works. */
static void say_use(Finding *finding, const Array *groups)
{
    static const char *const ways[UNUSED_KINDS] = {"Never touched", "Never read",
                                                   "Idle for most of the run"};
    Long bytes[USE_KINDS] = {0};
    Long all = 0;

    finding_sum_use(finding, groups, bytes);
    for (unsigned kind = 0; kind < USE_KINDS; kind++)
        all += bytes[kind];
    for (unsigned kind = 0; kind < UNUSED_KINDS; kind++) {
        if (bytes[kind] <= all / 4)
            continue;
        if (all == finding->amount.bytes)
            SAY(finding->details, "%s: %s of them", ways[kind], text_rounded(bytes[kind]));
        else
            SAY(finding->details, "%s: %.0f%% of what these stacks allocated", ways[kind],
                100 * (double)bytes[kind] / (double)all);
    }
    if (finding->is_in_use)
        SAY(finding->details,
            "In use: they are read, and were accessed in the second half of the run");
}

static char *clue_text(const Clue *clue)
{
    Buffer text = buffer_start();

    clue_print(&text.out, clue);
    return text_take(&text);
}

static void say_evidence(Finding *finding, const Clue *clue)
{
    EvidenceText evidence = evidence_text(clue);

    for (unsigned line = 0; line < evidence.count; line++)
        SAY(finding->details, "%s", evidence.lines[line]);
}

static void say_clues(Finding *finding, size_t first)
{
    for (size_t i = first; i < finding_clues_told(finding); i++) {
        array_add(finding->details, &(char *){clue_text(array_at(finding->clues, i))});
        if (i == 0)
            say_evidence(finding, array_at(finding->clues, i));
    }
}

static bool is_in_program(SourceFrame *frame)
{
    if (frame->language)
        return frame_is_users(frame);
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
static char *callers_text(View view)
{
    enum { NEAREST = 3 };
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
    return text_take(&text);
}

static void say_callers(Finding *finding)
{
    char *callers = callers_text(finding->headline);

    if (*callers)
        SAY(finding->details, "%s by %s",
            array_size(finding->stacks) > 1 ? "Its largest stack is called" : "Called", callers);
    platform_release(callers);
}

/* Only if that is another way than to the allocation. */
static void say_way_to(Finding *finding, View place)
{
    char *callers = callers_text(place);
    char *allocators = callers_text(finding->headline);

    if (*callers && !strstr(allocators, callers))
        SAY(finding->details, "Reached from %s", callers);
    platform_release(callers);
    platform_release(allocators);
}

static void say_where_else(Finding *finding, const Profile *profile)
{
    Array *ranks = ranking_of(profile->measures[measure_of(RESOURCE_ANONYMOUS)]);
    const Rank *largest = array_size(ranks) ? ARRAY_AT(Rank, ranks, 0) : NULL;

    if (largest && largest->bytes >= finding->amount.bytes / 2)
        SAY(finding->details, "%s mapped %s. If that is an allocator, %s.", largest->label,
            text_rounded(largest->bytes),
            profile->run.is_native ? "leakwalk can watch it under Valgrind"
                                   : "name its functions with --heap-fn");
    else
        SAY(finding->details,
            "They may be static data, stacks, or an allocator that is not known.");
    array_delete(ranks);
}

static BriefText brief_rounded_rate(Resource resource, double per_second)
{
    bool has_bytes = resource_names[resource].has_bytes;
    bool is_slow = per_second < (has_bytes ? 100 : 10);
    Long rate = (Long)(per_second * (is_slow ? 3600 : 1));

    return brief_format(", by %s/%s",
                        brief_rounded_amount(resource, (Share){0, rate, has_bytes ? 0 : rate}).text,
                        is_slow ? "hour" : "s");
}

static void say_growth(Finding *finding, const Profile *profile)
{
    BriefText rate = finding->rate_is_sure
                         ? brief_rounded_rate(finding->resource, finding->per_second)
                         : (BriefText){""};

    if (finding->is_of_one_holder)
        SAY(finding->details, "That line has more blocks with other holders, which do not grow.");
    else if (finding->gain < finding->amount.bytes / CLEAR_PART_OF_SIZE && finding->holders)
        SAY(finding->details, "Most of them were there early.");
    if (finding->kind == FINDING_GROWING)
        SAY(finding->details, "%s%s, under steady work.",
            finding->was_freed || profile->is_finished_job ? "It kept growing" : "Still growing",
            rate.text);
    else if (finding->is_steady)
        SAY(finding->details, "It grew steadily%s, until the work ended.", rate.text);
    else if (finding->rate_is_sure)
        SAY(finding->details, "The loss grew steadily%s.", rate.text);
    if (finding->was_freed)
        SAY(finding->details, "That was at their peak. They were %s only near the end.",
            resource_names[finding->resource].has_bytes ? "freed" : "closed");
}

/* A note keeps the storing line only as text. O(calls), which only a tracked run pays. */
static SourceFrame *users_frame_labelled(const char *label)
{
    for (unsigned id = 0; id < all_calls.count; id++) {
        for (SourceFrame *const *frame = symbols_of_call(call_by_id(id)); *frame; frame++) {
            if (label_frame(*frame) == label)
                return frame_is_users(*frame) ? *frame : NULL;
        }
    }
    return NULL;
}

/* A line that stores the blocks of several findings is a container's, and no mistake. */
static SourceFrame *storing_place(const Finding *finding, const Array *findings)
{
    for (size_t i = 0; i < array_size(findings); i++) {
        const Finding *other = ARRAY_AT(Finding, findings, i);

        if (other != finding && other->stored_in == finding->stored_in &&
            holder_at(other, 0) != holder_at(finding, 0))
            return NULL;
    }
    return users_frame_labelled(finding->stored_in);
}

/* Opens with the place to fix, if tracking knows a better one than the allocation. Gives how many
 * clues that has told. */
static size_t say_opening(Finding *finding, const Array *findings, const Profile *profile)
{
    const Clue *clue = array_size(finding->clues) ? array_at(finding->clues, 0) : NULL;
    SourceFrame *store = finding->stored_in ? storing_place(finding, findings) : NULL;
    char *amount = sentence_for(finding, profile);

    finding->sentence = amount;
    finding->place = finding->line && !finding->is_rest ? view_frame(finding->headline) : NULL;
    if (clue && !context_is_root(clue->context) && clue->kind != NOTE_NOT_KNOWN &&
        clue->kind != NOTE_IN_POOL && clue->kind != NOTE_OTHERS_RELEASED) {
        finding->sentence = clue_text(clue);
        finding->place = view_frame(clue_view(clue));
        say_way_to(finding, clue_view(clue));
        say_evidence(finding, clue);
        array_add(finding->details, &amount);
        return 1;
    }
    if (store && label_frame(store) != label_frame(finding->place)) {
        finding->sentence = text_new("Stored in %s: %s", finding->stored_in, amount);
        finding->place = store;
        platform_release(amount);
    }
    return 0;
}

static void describe(Finding *finding, const Array *findings, const Profile *profile)
{
    finding->details = NEW_ARRAY(char *);

    size_t clues_told = say_opening(finding, findings, profile);

    if (finding->place) {
        say_allocator(finding);
        say_callers(finding);
    }
    if (finding->holders)
        say_holders(finding, holders_told(finding, findings->elements));
    say_clues(finding, clues_told);
    if (finding_can_have_holders(finding) && !finding->is_of_one_holder)
        say_use(finding, profile->use.groups);
    say_growth(finding, profile);
    if (finding->kind == FINDING_PINNED)
        SAY(finding->details, "They %s among freed blocks, which the allocator cannot give back.",
            profile->measures[MEASURE_PINNED] ? "lie" : "were allocated");
    if (finding->kind == FINDING_UNEXPLAINED)
        say_where_else(finding, profile);
}

void findings_describe(Array *findings, const Profile *profile)
{
    for (size_t i = 0; i < array_size(findings); i++)
        describe(ARRAY_AT(Finding, findings, i), findings, profile);
}

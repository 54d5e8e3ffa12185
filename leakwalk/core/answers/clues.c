#include "core/answers/clues.h"
#include "core/graph/inlining.h"

#include "core/answers/evidence.h"
#include "core/answers/listing.h"
#include "core/answers/pointer_names.h"
#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"

static const struct {
    const char *name, *how;
} kinds[NOTE_KINDS] = {
    [NOTE_NOT_KNOWN] = {"not-known", NULL},
    [NOTE_OVERWRITTEN] = {"overwritten", "the last pointer was overwritten"},
    [NOTE_HOLDER_FREED] = {"holder-freed", "the block that held it was freed"},
    [NOTE_HOLDER_SHRUNK] = {"holder-shrunk", "the block that held it was made smaller"},
    [NOTE_UNMAPPED] = {"unmapped", "the memory that held it was unmapped"},
    [NOTE_DROPPED] = {"dropped", "it got the pointer from this call, and did not keep it"},
    [NOTE_RETURNED] = {"returned", "it returned with the last pointer"},
    [NOTE_UNWOUND] = {"unwound", "it had the last pointer when a longjmp or an exception left it"},
    [NOTE_THREAD_ENDED] = {"thread-ended", "its thread ended with the last pointer"},
    [NOTE_NEVER_RELEASED] = {"never-released", "taken in"},
    [NOTE_CREATOR_KEPT] = {"creator-kept", "that came with the allocation in"},
    [NOTE_OTHERS_RELEASED] = {"others-released", NULL},
    [NOTE_IN_POOL] = {"in-pool", NULL},
    [NOTE_NOT_RELEASED] = {"not-released", "it left without releasing its reference"},
    [NOTE_GIVEN_NOT_RELEASED] =
        {"given-not-released",
         "it was handed the reference, and neither released, stored nor passed it on"},
    [NOTE_REMOVED_NOT_RELEASED] = {"removed-not-released",
                                   "it dropped a stored pointer without releasing its reference"},
    [NOTE_LEFT] = {"left", "it returned without freeing"},
    [NOTE_WENT_ON] = {"went-on", "it went on without freeing"},
    [NOTE_NOT_CONSUMED] = {"not-consumed", "it was given the block to free, and did not"},
    [NOTE_LEFT_IN_LOCAL] = {"left-in-local", "it failed, and left it in a local of its caller's"},
    [NOTE_FIELD_LEFT] = {"field-left", "it frees the holder's other fields, but not"},
    [NOTE_FIELD_NOT_RELEASED] = {"field-not-released",
                                 "it releases the holder's other fields, but not"},
};

const char *clue_kind_name(NoteKind kind)
{
    return kinds[kind].name;
}

const char *clue_grade_name(const Clue *clue)
{
    static const char *const names[GRADES] = {[GRADE_LIKELY] = "likely", [GRADE_SURE] = "sure"};

    return names[clue->evidence.grade];
}

/* Some reasons end with what was lost. */
static const char *reason_of(const Clue *clue)
{
    const char *how = kinds[clue->kind].how;

    if (!evidence_leaves_name_to_answer(clue))
        return how;
    const char *name = clue_pointer_name(clue);

    name = name ? text_escaped(name, "") : NULL;
    if (clue->kind == NOTE_LEFT || clue->kind == NOTE_WENT_ON)
        return text_format("%s %s", how, name ?: "it");
    if (!context_is_root(clue->evidence.releases))
        return text_format("%s %s", how, name ?: "this one");
    return text_format("it is done with the holder, and does not %s %s",
                       clue->kind == NOTE_FIELD_LEFT ? "free" : "release", name ?: "this field");
}

static void print_answer(Output *out, const Clue *clue)
{
    const char *how = reason_of(clue);
    const char *line = label_frame(view_frame(clue_view(clue)));
    bool is_loss = note_is_of_loss(clue->kind);
    const char *item = is_loss || clue->kind == NOTE_IN_POOL ? "block" : "reference";
    BriefText count = clue->count ? brief_format("%s %s%s", text_number((Long)clue->count), item,
                                                 plural(clue->count))
                                  : brief_format("%ss", item);
    BriefText aside = clue->count ? brief_format(" (%s)", count.text) : (BriefText){""};

    if (clue->kind == NOTE_IN_POOL)
        print(out, "In a pool from %s%s", clue->context ? line : "a place that is not known",
              aside.text);
    else if (is_loss && (!clue->context || !how))
        print(out, "Lost at a place that is not known%s", aside.text);
    else if (clue->kind == NOTE_OTHERS_RELEASED && clue->context)
        print(out, "Others like them are released in %s", line);
    else if (is_loss || (clue->kind >= NOTE_NOT_RELEASED && clue->context))
        print(out, "Lost in %s: %s%s", line, how, aside.text);
    else if (clue->context)
        print(out, "Never released: %s %s %s", count.text, how, line);
    else
        print(out, "Never released: %s taken at a place that is not known", count.text);
}

void clue_print(Output *out, const Clue *clue)
{
    print_answer(out, clue);
    if (clue_grade_name(clue))
        print(out, " [%s]", clue_grade_name(clue));
}

size_t clues_shown(const Array *clues)
{
    enum { MOST_SHOWN = 10 };

    return MIN(array_size(clues), MOST_SHOWN);
}

void clues_print(Output *out, const Array *clues, const char *indent, unsigned frames)
{
    size_t others = array_size(clues) - clues_shown(clues);

    for (size_t i = 0; i < clues_shown(clues); i++) {
        const Clue *clue = ARRAY_AT(Clue, clues, i);

        print(out, "%s", indent);
        clue_print(out, clue);
        print(out, "\n");
        if (frames && clue->context)
            list_stack(out, view_to_depth(clue_view(clue), frames));
        EvidenceText evidence = evidence_text(clue);
        for (unsigned line = 0; line < evidence.count; line++)
            print(out, "%s%s\n", indent, evidence.lines[line]);
    }
    if (others)
        print(out, "%sand %zu other place%s\n", indent, others, plural(others));
}

/* The user wants the line that called a container's library, and not the library's own. */
static const char *storing_line(ContextId context)
{
    static const char *const libraries[] = {"*/lib/*.so*", "*/lib32/*.so*", "*/lib64/*.so*", NULL};

    for (View view = view_past(context, 0); view_frame(view); view = view_outer(view)) {
        SourceFrame *frame = view_frame(view);

        if (frame->object && !text_matches_any(frame->object->path, libraries) &&
            !frame_has_role(frame, ROLE_LIBRARY | ROLE_BELOW_MAIN))
            return label_frame(frame);
    }
    return label_frame(view_frame(view_past(context, 0)));
}

const char *clues_stored_in(const Array *stores)
{
    Ranking ranking = ranking_start();

    for (size_t i = 0; i < array_size(stores); i++) {
        Share share = *ARRAY_AT(Share, stores, i);

        ranking_add(&ranking, storing_line(share.context), share);
    }
    Array *lines = ranking_finish(&ranking);
    size_t count = 0;

    /* A line with very few stores is left out: mostly it only moved pointers, in a way that was not
     * recognised. */
    while (count < array_size(lines) &&
           (!count || ARRAY_AT(Rank, lines, count)->blocks * 20 > usage_total(stores).blocks))
        count++;
    const char *text = count ? ARRAY_AT(Rank, lines, 0)->label : NULL;

    if (count == 2)
        text = text_format("%s or %s", text, ARRAY_AT(Rank, lines, 1)->label);
    else if (count > 2)
        text = text_format("%s and %zu other lines", text, count - 1);
    array_delete(lines);
    return text;
}

void clues_suggest_tracking(Output *out)
{
    print(out, "To find the line that lost them, run again under Valgrind with --track=all.\n");
}

#include "core/answers/evidence.h"

#include "core/answers/pointer_names.h"
#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/blame/view.h"
#include "core/graph/inlining.h"

enum { MOST_PLACES = 6 };

/* The frame of a place in the blamed function, outside whatever that has inlined there. */
static SourceFrame *frame_beside(const Clue *clue, ContextId place)
{
    unsigned passed = inlined_apart(context_call(place), context_call(clue->context));
    View view = view_whole(place, 0);

    for (; passed && view.frames[1]; passed--)
        view.frames++;
    return view_frame(view);
}

static int by_line(const void *first, const void *second)
{
    const SourceFrame *one = *(SourceFrame *const *)first;
    const SourceFrame *other = *(SourceFrame *const *)second;

    return THREE_WAY(one->line, other->line) ?: THREE_WAY(one->address, other->address);
}

Array *evidence_releases(const Clue *clue)
{
    Array *frames = NEW_ARRAY(SourceFrame *);
    ContextId list = clue->evidence.releases;

    for (; !context_is_root(list); list = context_by_id(list)->parent) {
        SourceFrame *frame = frame_beside(clue, list);
        size_t at = 0;

        while (at < array_size(frames) &&
               label_frame(*ARRAY_AT(SourceFrame *, frames, at)) != label_frame(frame))
            at++;
        if (at == array_size(frames))
            array_add(frames, &frame);
    }
    array_sort(frames, by_line);
    return frames;
}

static bool all_are_beside(const Array *frames, const SourceFrame *blamed)
{
    for (size_t i = 0; i < array_size(frames); i++) {
        const SourceFrame *frame = *ARRAY_AT(SourceFrame *, frames, i);

        if (!frame->line || frame->file != blamed->file || frame->function != blamed->function)
            return false;
    }
    return true;
}

/* "at lines 25, 32 and 36" if they are in the blamed function, or else "in f (a.c:3) and ...". */
static const char *places_text(const Clue *clue)
{
    Array *frames = evidence_releases(clue);
    size_t count = MIN(array_size(frames), MOST_PLACES);
    bool are_beside = all_are_beside(frames, view_frame(clue_view(clue)));
    Buffer text = buffer_start();

    print(&text.out, "%s", !are_beside ? "in " : count == 1 ? "at line " : "at lines ");
    for (size_t i = 0; i < count; i++) {
        SourceFrame *frame = *ARRAY_AT(SourceFrame *, frames, i);

        print(&text.out, "%s", !i ? "" : i + 1 < array_size(frames) ? ", " : " and ");
        if (are_beside)
            print(&text.out, "%u", frame->line);
        else
            print(&text.out, "%s", label_frame(frame));
    }
    if (count < array_size(frames))
        print(&text.out, " and %zu more", array_size(frames) - count);
    array_delete(frames);
    return text_finish(&text);
}

static const char *holder_text(const NoteEvidence *evidence)
{
    return text_format("The pointer was at +%u in a block from %s", evidence->offset,
                       ranking_label(evidence->holder));
}

bool evidence_leaves_name_to_answer(const Clue *clue)
{
    return clue->kind == NOTE_LEFT || clue->kind == NOTE_WENT_ON || clue->kind == NOTE_FIELD_LEFT ||
           clue->kind == NOTE_FIELD_NOT_RELEASED;
}

EvidenceText evidence_text(const Clue *clue)
{
    const NoteEvidence *evidence = &clue->evidence;
    const char *verb = note_is_of_loss(clue->kind) ? "free" : "release";
    EvidenceText text = {0};

    if (context_is_root(clue->context))
        return text;
    const char *name = clue_pointer_name(clue);

    if (name && !evidence_leaves_name_to_answer(clue))
        text.lines[text.count++] = text_format("The pointer was in %s", text_escaped(name, ""));
    else if (!name && !context_is_root(evidence->holder))
        text.lines[text.count++] = holder_text(evidence);
    if (context_is_root(evidence->releases))
        return text;
    const char *places = places_text(clue);

    text.lines[text.count++] =
        clue->kind == NOTE_FIELD_LEFT || clue->kind == NOTE_FIELD_NOT_RELEASED
            ? text_format("Its neighbours are %sd %s", verb, places)
            : text_format("Its other ways out %s it %s", verb, places);
    return text;
}

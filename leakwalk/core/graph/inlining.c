#include "core/graph/inlining.h"

#include "core/blame/rules.h"
#include "core/blame/symbols.h"

static unsigned count_of(SourceFrame *const *frames)
{
    unsigned count = 0;

    while (frames[count])
        count++;
    return count;
}

unsigned inlined_apart(const Call *call, const Call *other)
{
    SourceFrame *const *ours = symbols_of_call(call);
    SourceFrame *const *theirs = symbols_of_call(other);
    unsigned at = count_of(ours);
    unsigned other_at = count_of(theirs);

    /* An inlined call is shared if the same line makes it, of the same function. */
    while (at > 1 && other_at > 1 && ours[at - 1]->line == theirs[other_at - 1]->line &&
           ours[at - 2]->function == theirs[other_at - 2]->function)
        at--, other_at--;
    return at ? at - 1 : 0;
}

/* Frames that differ from a call's in the line of the first. */
typedef struct {
    HashNode node; /* Keyed by the address of that frame's pointer. */
    SourceFrame first;
    SourceFrame **frames;
} Moved;

static bool lines_differ(const void *one, const void *other)
{
    return ((const Moved *)one)->first.line != ((const Moved *)other)->first.line;
}

static bool is_of_library(SourceFrame *frame)
{
    return frame_has_role(frame, frame->line ? ROLE_LIBRARY : ROLE_LIBRARY | ROLE_OTHERS);
}

/* A library's container cannot know what it holds. Its user answers for what it drops. */
static View past_containers(View view)
{
    View user = view;

    while (view_frame(user) && is_of_library(view_frame(user)))
        user = view_outer(user);
    return view_frame(user) && view_frame(user)->object &&
                   !frame_has_role(view_frame(user), ROLE_BELOW_MAIN)
               ? user
               : view;
}

View clue_view(const Clue *clue)
{
    static HashTable all;
    View view = view_past(clue->context, clue->passed);

    if ((clue->kind >= NOTE_OVERWRITTEN && clue->kind <= NOTE_HOLDER_SHRUNK) ||
        clue->kind == NOTE_REMOVED_NOT_RELEASED)
        view = past_containers(view);

    /* A library's frame that the view has passed over is the one with that line. */
    if (!clue->evidence.line || context_is_root(clue->context) || !view_frame(view)->line ||
        view.frames != symbols_of_call(context_call(clue->context)) + clue->passed)
        return view;
    Moved wanted = {{(uintptr_t)view.frames}, *view_frame(view), NULL};

    wanted.first.line = clue->evidence.line;
    wanted.first.label = NULL;
    Moved *moved = HASH_NODE_LIKE(Moved, all, wanted, lines_differ);

    if (!moved->frames) {
        moved->frames = NEW_ZEROED(SourceFrame *, count_of(view.frames) + 1);
        for (unsigned i = 0; view.frames[i]; i++)
            moved->frames[i] = i ? view.frames[i] : &moved->first;
    }
    view.frames = moved->frames;
    return view;
}

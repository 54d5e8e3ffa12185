#include "blame/view.h"

#include "blame/names.h"
#include "blame/symbols.h"

ViewOptions view_options;

#define NOTE(text)                                                                                 \
    (SourceFrame *const[])                                                                         \
    {                                                                                              \
        &(SourceFrame)NOTE_FRAME(text), NULL                                                       \
    }

static SourceFrame *const *const root_notes[CONTEXT_FIRST_CALL] = {
    [CONTEXT_CUT] = NOTE("(stack cut short: outer callers not known)"),
    [CONTEXT_START_UP] = NOTE("(mapped at start-up)"),
    [CONTEXT_CHUNK] = NOTE("(memory that a pool or another allocator hands out)"),
};
static SourceFrame *const *const no_caller_note = NOTE("(entered by a jump, with no caller)");

static View first_of(ContextId context, UInt addresses_left)
{
    for (; !context_is_root(context); context = context_by_id(context)->parent) {
        SourceFrame *const *frames = symbols_of_call(context_call(context));

        if (*frames)
            return (View){frames, context_by_id(context)->parent, addresses_left};
    }
    return (View){root_notes[context], CONTEXT_ROOT, addresses_left};
}

static View step(View view)
{
    if (!view.frames[1])
        return first_of(view.next, view.addresses_left);
    view.frames++;
    return view;
}

/* main can be called again from within the program. */
static Bool is_outermost_main(View view)
{
    if (!frame_has_role(*view.frames, ROLE_MAIN))
        return False;
    for (view = step(view); view.frames; view = step(view)) {
        if (frame_has_role(*view.frames, ROLE_MAIN))
            return False;
    }
    return True;
}

static View step_to_end(View view)
{
    if (!VG_(clo_show_below_main) &&(frame_has_role(*view.frames, ROLE_BELOW_MAIN) ||
                                     is_outermost_main(view)))
        return (View){0};

    /* The first part of a split function did not call the function: it is the same call. */
    View outer = step(view);
    if (frame_has_role(*view.frames, ROLE_SPLIT_PART) && outer.frames &&
        !frame_has_role(*outer.frames, ROLE_SPLIT_PART) &&
        names_are_one((*view.frames)->function, (*outer.frames)->function))
        return step(outer);
    return outer;
}

View view_outer(View view)
{
    const SourceFrame *frame = *view.frames;

    if (frame->kind == SOURCE_CALLER && !frame->left_by_tail_call && --view.addresses_left == 0)
        return (View){0};
    return step_to_end(view);
}

View view_whole(ContextId context, UInt depth)
{
    View view = first_of(context, depth);

    return view.frames ? view : (View){no_caller_note, CONTEXT_ROOT, depth};
}

/* Moves to the next frame of code, if there is one. A handler's caller is not to blame for it. */
static Bool drop_top(View *view)
{
    View outer = step_to_end(*view);

    if (!outer.frames || (*outer.frames)->kind == SOURCE_NOTE)
        return False;
    *view = outer;
    return True;
}

static View drop_roles(View view, UInt roles)
{
    while (frame_has_role(*view.frames, roles) && drop_top(&view))
        ;
    return view;
}

static View past_wrappers(ContextId context)
{
    View view = drop_roles(view_whole(context, view_options.depth), ROLE_ALLOCATOR);

    for (UInt skipped = 0; skipped < view_options.skip && drop_top(&view); skipped++)
        ;
    return drop_roles(view, ROLE_ALLOCATOR | ROLE_WRAPPER);
}

View view_blamed(ContextId context, Blame blame)
{
    View view = past_wrappers(context);

    if (blame == BLAME_USER) {
        View user = drop_roles(view, ROLE_ALLOCATOR | ROLE_WRAPPER | ROLE_LIBRARY);

        /* What a library allocates for itself is better put down to it than to its start-up. */
        if (!frame_has_role(*user.frames, ROLE_LIBRARY | ROLE_BELOW_MAIN))
            return user;
    }
    return view;
}

View view_for_files(ContextId context)
{
    return view_blamed(context, view_options.blame);
}

View view_for_lists(ContextId context)
{
    return view_blamed(context, view_options.lists_blame_caller ? BLAME_CALLER : BLAME_USER);
}

/* Massif sees only the function that holds the call, so that one counts as well as the frames
 * inlined into it or left by a tail call. */
static Bool starts_in_ignored(View view)
{
    for (SourceFrame *const *frame = view.frames; *frame && (*frame)->kind != SOURCE_NOTE;
         frame++) {
        if (frame_has_role(*frame, ROLE_IGNORED))
            return True;
    }
    return False;
}

Bool view_is_ignored(ContextId context)
{
    return starts_in_ignored(past_wrappers(context)) ||
           (view_options.blame == BLAME_USER &&
            starts_in_ignored(view_blamed(context, BLAME_USER)));
}

Bool view_is_cut_short(ContextId context)
{
    View view = past_wrappers(context);

    while (view.frames && view.frames != root_notes[CONTEXT_CUT])
        view = view_outer(view);
    return view.frames != NULL;
}

void view_report_unmatched_rules(void)
{
    if (!rules_exist(RULE_ALLOC_FN) && !rules_exist(RULE_ALLOC_OBJ) && !rules_exist(RULE_IGNORE_FN))
        return;
    for (UInt id = 0; id < all_calls.count; id++) {
        for (SourceFrame *const *frame = symbols_of_call(call_by_id(id)); *frame; frame++)
            rules_judge(*frame);
    }
    rules_report_unmatched();
}

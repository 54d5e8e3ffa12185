#include "core/blame/view.h"

#include "core/blame/labels.h"
#include "core/blame/names.h"
#include "core/blame/pool_frames.h"
#include "core/blame/symbols.h"

ViewOptions view_options = {.list_blame = BLAME_USER, .skips_wrappers = true};

#define NOTE_FRAMES(text) ((SourceFrame *const[]){&(SourceFrame)NOTE_FRAME(text), NULL})

static SourceFrame *const *const root_notes[CONTEXT_FIRST_CALL] = {
    [CONTEXT_CUT] = NOTE_FRAMES("(stack cut short: outer callers not known)"),
    [CONTEXT_START_UP] = NOTE_FRAMES("(mapped at start-up)"),
    [CONTEXT_CHUNK] = NOTE_FRAMES("(memory that a pool or another allocator hands out)"),
};
static SourceFrame *const *const no_caller_note =
    NOTE_FRAMES("(entered by a jump, with no caller)");

static View first_of(ContextId context, unsigned addresses_left)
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
static bool is_outermost_main(View view)
{
    if (!frame_has_role(*view.frames, ROLE_MAIN))
        return false;
    for (view = step(view); view.frames; view = step(view)) {
        if (frame_has_role(*view.frames, ROLE_MAIN))
            return false;
    }
    return true;
}

/* A stripped C library has no name for the function that calls main. */
static bool is_start_up(View view)
{
    if (view.frames && !(*view.frames)->function && frame_has_role(*view.frames, ROLE_LIBRARY))
        view = step(view);
    return view.frames && frame_has_role(*view.frames, ROLE_BELOW_MAIN);
}

static View step_to_end(View view)
{
    if (!labels_name_start_up &&
        (frame_has_role(*view.frames, ROLE_BELOW_MAIN) || is_outermost_main(view)))
        return (View){0};

    View outer = step(view);

    /* The main that would end the stack was the interpreter's. */
    if ((*view.frames)->language && is_start_up(outer))
        return (View){0};
    /* The first part of a split function did not call the function: it is the same call. */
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

View view_whole(ContextId context, unsigned depth)
{
    View view = first_of(context, depth);

    return view.frames ? view : (View){no_caller_note, CONTEXT_ROOT, depth};
}

/* Moves to the next frame of code, if there is one. A handler's caller is not to blame for it. */
static bool drop_top(View *view)
{
    View outer = step_to_end(*view);

    if (!outer.frames || (*outer.frames)->kind == SOURCE_NOTE)
        return false;
    *view = outer;
    return true;
}

static View drop_roles(View view, unsigned roles)
{
    while (frame_has_role(*view.frames, roles) && drop_top(&view))
        ;
    return view;
}

static View past_wrappers(ContextId context)
{
    View view = drop_roles(view_whole(context, view_options.depth), ROLE_ALLOCATOR);

    for (unsigned skipped = 0; skipped < view_options.skip && drop_top(&view); skipped++)
        ;
    return drop_roles(view, ROLE_ALLOCATOR | ROLE_WRAPPER);
}

enum { NOT_THE_USERS = ROLE_ALLOCATOR | ROLE_WRAPPER | ROLE_LIBRARY };

static View past_libraries(View view, unsigned more_roles)
{
    View user = drop_roles(view, NOT_THE_USERS | more_roles);

    /* What a library allocates for itself is better put down to it than to its start-up. */
    return frame_has_role(*user.frames, ROLE_LIBRARY | ROLE_BELOW_MAIN) ? view : user;
}

unsigned view_allocating_call(ContextId context)
{
    for (; !context_is_root(context); context = context_by_id(context)->parent) {
        SourceFrame *const *frames = symbols_of_call(context_call(context));

        if (!*frames || !frame_has_role(*frames, ROLE_ALLOCATOR))
            break;
    }
    return context_by_id(context)->call;
}

View view_blamed(ContextId context, Blame blame)
{
    View view = past_wrappers(context);

    if (blame != BLAME_USER)
        return view;
    ContextId end = view_options.skips_wrappers ? pool_frames_end(context) : 0;
    while (pool_frames_include(end, view.next, *view.frames) && drop_top(&view))
        ;
    view = past_libraries(view, 0);
    return view_options.skips_wrappers && frame_has_role(*view.frames, ROLE_FOUND_WRAPPER)
               ? past_libraries(view, ROLE_FOUND_WRAPPER)
               : view;
}

void view_each_passed_wrapper(ContextId context, FrameVisitor visit, void *data)
{
    View blamed = view_for_lists(context);

    for (View view = past_wrappers(context);
         view.frames && (view.frames != blamed.frames || view.next != blamed.next);
         view = step_to_end(view)) {
        if (!frame_has_role(*view.frames, NOT_THE_USERS))
            visit(*view.frames, data);
    }
}

View view_for_files(ContextId context)
{
    return view_blamed(context, view_options.blame);
}

View view_for_lists(ContextId context)
{
    return view_blamed(context, view_options.list_blame);
}

View view_past(ContextId context, unsigned passed)
{
    View view = view_whole(context, view_options.depth);

    if (!passed)
        return past_libraries(view, view_options.skips_wrappers ? ROLE_FOUND_WRAPPER : 0);
    for (; passed && view.frames[1]; passed--)
        view.frames++;
    return view;
}

/* Massif sees only the function that holds the call, so that one counts as well as the frames
 * inlined into it or left by a tail call. */
static bool starts_in_ignored(View view)
{
    for (SourceFrame *const *frame = view.frames; *frame && (*frame)->kind != SOURCE_NOTE;
         frame++) {
        if (frame_has_role(*frame, ROLE_IGNORED))
            return true;
    }
    return false;
}

bool view_is_ignored(ContextId context)
{
    return starts_in_ignored(past_wrappers(context)) ||
           (view_options.blame == BLAME_USER &&
            starts_in_ignored(past_libraries(past_wrappers(context), 0)));
}

bool view_is_cut_short(ContextId context)
{
    View view = past_wrappers(context);

    while (view.frames && view.frames != root_notes[CONTEXT_CUT])
        view = view_outer(view);
    return view.frames != NULL;
}

void view_try_rules(void)
{
    if (!rules_exist(RULE_ALLOC_FN) && !rules_exist(RULE_ALLOC_OBJ) && !rules_exist(RULE_IGNORE_FN))
        return;
    for (unsigned id = 0; id < all_calls.count; id++) {
        for (SourceFrame *const *frame = symbols_of_call(call_by_id(id)); *frame; frame++)
            frame_has_role(*frame, ROLE_KNOWN);
    }
}

void view_report_unmatched_rules(void)
{
    view_try_rules();
    rules_report_unmatched();
}

/* The one view of a stack that every report shows: source frames from the blamed one outwards,
 * with the allocator, wrappers and skipped frames taken off the top, ending at main or --depth. */
#pragma once

#include "core/blame/rules.h"
#include "core/model/contexts.h"

typedef enum {
    BLAME_CALLER, /* Whatever called the allocator, as in massif. */
    BLAME_USER,   /* The first frame outside the standard libraries and the found wrappers. */
} Blame;

typedef struct {
    Blame blame;         /* In files. */
    Blame list_blame;    /* In lists of lines. */
    unsigned skip;       /* Source frames. */
    unsigned depth;      /* Addresses: inlined frames and tail calls are free. */
    bool skips_wrappers; /* Those that the run has found, for BLAME_USER. */
} ViewOptions;

extern ViewOptions view_options;

/* A place in a stack. It is a value: copy it to come back to it. */
typedef struct {
    SourceFrame *const
        *frames;    /* The present one, then the rest of its call's. NULL past the end. */
    ContextId next; /* Where the frames after those come from. */
    unsigned addresses_left;
} View;

/* A view is never empty: rules that would empty it leave the outermost frame, and a stack with no
 * frames gives a note. */
View view_blamed(ContextId context, Blame blame);

/* The call of malloc or new. An inferred stack goes on into new, whose call all blocks share. */
unsigned view_allocating_call(ContextId context);

/* As files show it, and as lists of lines do. */
View view_for_files(ContextId context);
View view_for_lists(ContextId context);

/* For the stack of something else than an allocation, which has no frames to skip: from the first
 * frame of the user's or, if `passed` is not 0, from that many frames into the context's own call.
 */
View view_past(ContextId context, unsigned passed);

/* With another limit than --depth, unless that is 0. */
static inline View view_to_depth(View view, unsigned depth)
{
    view.addresses_left = depth ?: view.addresses_left;
    return view;
}

/* With no rules applied, and no limit but `depth`. */
View view_whole(ContextId context, unsigned depth);

static inline SourceFrame *view_frame(View view)
{
    return view.frames ? *view.frames : NULL;
}

View view_outer(View view);

/* Visits the frames that lists pass over only because the run has found them to be wrappers'. */
typedef void (*FrameVisitor)(SourceFrame *frame, void *data);
void view_each_passed_wrapper(ContextId context, FrameVisitor visit, void *data);

/* Found wrappers play no part in this, since a site is judged before they are known. */
bool view_is_ignored(ContextId context);

/* Whether the view ends because the outer callers are not known. */
bool view_is_cut_short(ContextId context);

/* Has each rule that matches a frame of any call know that it does. */
void view_try_rules(void);

/* Warns of each rule that matches no frame of any call. */
void view_report_unmatched_rules(void);

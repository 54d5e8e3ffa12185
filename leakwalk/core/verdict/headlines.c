#include "core/verdict/headlines.h"

#include "core/blame/thresholds.h"

typedef enum { NOT_THE_USERS, MAYBE_THE_USERS, THE_USERS } Ownership;

/* An installed program may be the user's, but its main says nothing of a library's blocks. */
static Ownership ownership_of(SourceFrame *frame)
{
    if (frame->kind == SOURCE_NOTE || !frame_has_origin(frame) ||
        frame_has_role(frame, ROLE_ALLOCATOR | ROLE_LIBRARY | ROLE_OTHERS | ROLE_BELOW_MAIN))
        return NOT_THE_USERS;
    if (!frame_has_role(frame, ROLE_INSTALLED))
        return THE_USERS;
    return frame->function && !frame_has_role(frame, ROLE_MAIN) ? MAYBE_THE_USERS : NOT_THE_USERS;
}

bool frame_is_users(SourceFrame *frame)
{
    return ownership_of(frame) == THE_USERS;
}

bool headline_could_be(SourceFrame *frame, SourceFrame *other)
{
    return (frame->function || ownership_of(frame) == THE_USERS) && frame->kind != SOURCE_NOTE &&
           !frame_has_role(frame, ROLE_LIBRARY | ROLE_BELOW_MAIN) &&
           ownership_of(frame) >= ownership_of(other);
}

static View best_from(View start)
{
    View best = start;
    SourceFrame *first = view_frame(start);
    /* A stripped program's own line is no worse for having no name. */
    Ownership most = MAX(ownership_of(first), !frame_has_role(first, ROLE_LIBRARY | ROLE_OTHERS));
    unsigned passed = ROLE_WRAPPER | (view_options.skips_wrappers ? ROLE_FOUND_WRAPPER : 0);

    for (View view = start; most < THE_USERS && view_frame(view); view = view_outer(view)) {
        if (ownership_of(view_frame(view)) > most && !frame_has_role(view_frame(view), passed)) {
            most = ownership_of(view_frame(view));
            best = view;
        }
    }
    return best;
}

static View headline_within(ContextId context, unsigned depth)
{
    View line = view_for_lists(context);

    if (view_options.list_blame != BLAME_USER)
        return line;
    return view_to_depth(best_from(view_to_depth(line, depth)), view_options.depth);
}

View headline_of(ContextId context)
{
    return headline_within(context, GROUPING_DEPTH);
}

View headline_of_finding(ContextId context)
{
    return headline_within(context, ~0U);
}

static Addr place_of(ContextId context)
{
    return context_is_root(context) ? 0 : context_call(context)->address;
}

/* Keeps the shares whose innermost call is at a place, and moves each to its caller's context. */
static void pass_place(Array *shares, Addr place)
{
    size_t kept = 0;

    for (size_t i = 0; i < array_size(shares); i++) {
        Share share = *ARRAY_AT(Share, shares, i);

        if (!context_is_root(share.context) && place_of(share.context) == place) {
            share.context = context_by_id(share.context)->parent;
            *ARRAY_AT(Share, shares, kept++) = share;
        }
    }
    array_truncate(shares, kept);
}

typedef struct {
    unsigned count;    /* Up to MANY_CALLERS. */
    bool choose_sizes; /* Each stack has one size again and again, and they differ by caller. */
} Callers;

static Callers callers_in(const Array *shares)
{
    Addr places[MANY_CALLERS];
    Long sizes[MANY_CALLERS];
    unsigned count = 0;
    bool are_fixed = true;
    bool differ = false;

    for (size_t i = 0; i < array_size(shares) && count < MANY_CALLERS; i++) {
        const Share *share = ARRAY_AT(Share, shares, i);
        Long size = share->bytes / MAX(share->blocks, 1);
        unsigned known = 0;

        while (known < count && places[known] != place_of(share->context))
            known++;
        if (known == count) {
            places[count] = place_of(share->context);
            sizes[count++] = size;
        }
        are_fixed &=
            share->blocks > 1 && size * share->blocks == share->bytes && size == sizes[known];
        differ |= size != sizes[0];
    }
    return (Callers){count, are_fixed && differ};
}

static bool is_mostly_from(const Array *shares, Addr place, Long whole)
{
    Long bytes = 0;

    for (size_t i = 0; i < array_size(shares); i++) {
        const Share *share = ARRAY_AT(Share, shares, i);

        bytes += place_of(share->context) == place ? share->bytes : 0;
    }
    return bytes >= whole - whole / NEARLY;
}

/* The context of the first caller that is no helper, or 0 if the headline is in none. A recorder
 * that sees no arguments finds only the wrappers that much of a program uses, so there one whose
 * callers choose its size is a helper too, with the functions that only it calls. */
static ContextId past_helpers(View headline, ContextId largest, Array *all, Array *own,
                              bool goes_by_size)
{
    Long bytes = usage_total(own).bytes;
    ContextId found = 0;
    bool is_guessing = false;

    for (ContextId at = largest; !context_is_root(at);) {
        ContextId caller = context_by_id(at)->parent;

        pass_place(all, place_of(at));
        pass_place(own, place_of(at));
        at = caller;
        if (caller > headline.next)
            continue;
        Callers callers = callers_in(all);

        if (!is_mostly_from(own, place_of(caller), bytes))
            break;
        if ((callers.count == MANY_CALLERS && !is_guessing) ||
            (goes_by_size && callers.choose_sizes))
            found = caller;
        else if (callers.count > 1 || !goes_by_size || found)
            break;
        is_guessing = !found;
    }
    return found;
}

View headline_past_helpers(View headline, ContextId largest, const Array *stacks,
                           const Profile *profile)
{
    const Array *total = profile->measures[MEASURE_TOTAL];

    if (!total || !view_options.skips_wrappers || view_options.list_blame != BLAME_USER)
        return headline;
    Array *all = array_copy(total);
    Array *own = array_copy(stacks);
    ContextId caller = past_helpers(headline, largest, all, own, profile->run.is_native);
    View view = headline;

    array_delete(all);
    array_delete(own);
    /* A parent's id is below its child's, and a view's `next` is the parent of its own context. */
    while (caller && view_frame(view) && view.next >= caller)
        view = view_outer(view);
    return view_frame(view) && headline_could_be(view_frame(view), view_frame(headline)) ? view
                                                                                         : headline;
}

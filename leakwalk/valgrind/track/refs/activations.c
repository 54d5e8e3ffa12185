#include "valgrind/track/refs/activations.h"

#include "valgrind/track/tracker.h"

Turnover turnover;

enum { BUCKETS = 1024 };
static Activation *activations[BUCKETS];
static Activation *unused;
static void (*end_activation)(Activation *, Frame *);

void activations_start(void (*end)(Activation *activation, Frame *frame))
{
    end_activation = end;
}

static Activation **link_to(Addr sp)
{
    Activation **link = &activations[sp / (2 * sizeof(Addr)) % BUCKETS];

    while (*link && (*link)->sp != sp)
        link = &(*link)->next;
    return link;
}

static void end_all_at(Activation **link, Frame *frame)
{
    Activation *activation = *link;

    for (*link = activation->next; activation; activation = activation->before_tail_call) {
        end_activation(activation, frame);
        activation->next = unused;
        unused = activation;
    }
}

/* A longjmp or an exception leaves an activation behind, until its place is used again. */
Activation *activation_in(const Frame *frame)
{
    Activation **link = link_to(frame_sp(frame));
    Activation *found = *link;

    if (!found || (frame->sp != found->sp && frame->return_address == found->return_address))
        return found;
    end_all_at(link, NULL);
    return NULL;
}

/* The frame's latest tail call that is still known, or 0. */
static Addr latest_jump(const Frame *frame)
{
    return frame->context & FRAME_LEFT ? later_tail_call(frame) ?: frame->target : 0;
}

/* Whether the frame has made a tail call since the activation began. */
static Bool has_left(const Activation *activation, const Frame *frame)
{
    return activation->entered_by
               ? later_tail_call(frame) && later_tail_call(frame) != activation->entered_by
               : latest_jump(frame) != 0;
}

/* The path of an activation that has just left, by a tail call or a return. */
static FramePath path_out(const Activation *activation, const Frame *frame)
{
    if (!activation->entered_by)
        return path_of_returned(frame);
    return (FramePath){has_left(activation, frame) ? latest_jump(frame) : paths_latest_return,
                       frame->branches, 0};
}

static void on_return(Addr sp)
{
    Frame *frame = running_state->tool.top + 1;
    Activation *activation = activation_in(frame);

    if (!activation)
        return;
    activation->path = path_out(activation, frame);
    end_all_at(link_to(sp), frame);
}

/* It takes the place of any that the frame has. */
static Activation *add_activation(Frame *frame, Addr function)
{
    Addr sp = recorder_watch(frame, on_return);

    if (!sp)
        return NULL;
    Activation **link = link_to(sp);
    Activation *added = unused ?: NEW(Activation);

    unused = added->next;
    *added = (Activation){.next = *link ? (*link)->next : NULL,
                          .before_tail_call = *link,
                          .sp = sp,
                          .return_address = frame->return_address,
                          .function = function,
                          .entered_by = latest_jump(frame),
                          .at_start = turnover,
                          .sightings = added->sightings,
                          .holders = added->holders};
    return *link = added;
}

Activation *activation_for(Frame *frame, Addr function)
{
    return activation_in(frame) ?: add_activation(frame, function);
}

Bool activations_follow_tail_call(Frame *top, Addr function)
{
    Activation *left = activation_in(top);

    if (left && !has_left(left, top))
        left->function = function;
    if (!left || !has_left(left, top))
        return !left;
    left->path = path_out(left, top);
    add_activation(top, function);
    return True;
}

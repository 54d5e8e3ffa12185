#include "valgrind/track/refs/earlier_events.h"

#include "record/track/pointers/pointees.h"
#include "valgrind/track/flow.h"
#include "valgrind/track/pointers/held_pointers.h"
#include "valgrind/track/pointers/losses.h"

enum { MOST_KEPT = 6 };

static const PastEvent *event_at(const Followed *followed, SizeT number)
{
    return array_at(followed->past_events, number);
}

/* The one that lost the block stays, however many come after it. */
static void keep(Followed *followed, PastEvent past)
{
    if (array_size(followed->past_events) == MOST_KEPT)
        array_remove(followed->past_events, event_at(followed, 0)->was_last);
    array_add(followed->past_events, &past);
}

void earlier_events_note_removal(const Block *block)
{
    Followed *followed = followed_block(block);
    FullEvent event = followed ? held_latest_removal(block) : (FullEvent){0};

    if (event.event)
        keep(followed, (PastEvent){event, followed->events, False});
    if (followed)
        followed->last_removed = followed->events;
}

/* memcpy copies a struct's padding and a buffer's unused part too. If no word and no frame has the
 * pointer, that is where it has come from. */
void earlier_events_note_store(Followed *followed, TraceId trace)
{
    Bool is_noted = array_size(followed->past_events) && event_at(followed, 0)->was_last;
    Block block;

    if (followed->stored > 0 || !trace)
        return;
    if (!flow_is_in_c_library(trace_call(trace)->address)) {
        array_truncate(followed->past_events, is_noted ? 0 : array_size(followed->past_events));
        return;
    }
    if (is_noted || !pointee_of(followed->start, &block))
        return;
    FullEvent event = held_event_so_far(&block);

    if (event.event && event_kind(event.event) != NOTE_DROPPED) {
        array_truncate(followed->past_events, 0);
        keep(followed, (PastEvent){event, followed->events, True});
    }
}

FullEvent earlier_events_find(const Followed *followed, const Block *block, TraceId removal)
{
    FullEvent event = held_event_so_far(block);

    for (SizeT i = array_size(followed->past_events); i-- && event_number(event.event) != removal;)
        event = event_at(followed, i)->event;
    return event_number(event.event) == removal ? event : (FullEvent){0};
}

Note earlier_events_before_stray_copy(const Followed *followed, unsigned last_use)
{
    const PastEvent *first = array_size(followed->past_events) ? event_at(followed, 0) : NULL;

    return first && first->was_last && first->at >= last_use ? loss_explained(&first->event)
                                                             : (Note){0};
}

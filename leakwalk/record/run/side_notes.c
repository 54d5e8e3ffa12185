/* A note is sent as its context and then its holders. Each text ends with a NUL, and so does the
 * note. */
#include "record/run/side_notes.h"

#include "core/base/text.h"
#include "core/verdict/finding_holders.h"
#include "record/heap/recording.h"
#include "record/run/state.h"
#include "record/run/walk.h"

enum { MOST_UNCOLLECTED = 16 }; /* Each has a file open. */

static struct {
    SideWalk *all[MOST_UNCOLLECTED];
    unsigned count;
} walks;

typedef struct {
    bool (*walk)(Array *piles);
    Array *piles;
} Job;

static bool walk_and_send(Output *out, void *data)
{
    const Job *job = data;

    walks.count = 0;
    recording.holder_notes = NULL;
    if (!job->walk(job->piles))
        return false;
    for (size_t i = 0; i < array_size(recording.holder_notes); i++) {
        const HolderNote *note = array_at(recording.holder_notes, i);

        out->write(out, (const char *)&note->context, sizeof note->context);
        for (size_t at = 0; at < array_size(note->holders); at++) {
            const char *holder = *ARRAY_AT(const char *, note->holders, at);

            out->write(out, holder, *holder ? strlen(holder) + 1 : 0);
        }
        out->write(out, "", 1);
    }
    return true;
}

bool side_notes_start(bool (*walk)(Array *piles), Array *piles)
{
    if (walks.count == MOST_UNCOLLECTED)
        side_notes_collect();

    SideWalk *started = walk_aside(walk_and_send, &(Job){walk, piles});

    if (started)
        walks.all[walks.count++] = started;
    return started;
}

static void receive(const Array *sent)
{
    const char *bytes = sent->elements;
    Array *one = NEW_ARRAY(Finding);
    Array *holders = NEW_ARRAY(const char *);
    Finding *finding = array_at(one, array_add(one, &(Finding){.holders = holders}));

    for (size_t at = 0; at < sent->count; at++) {
        memcpy(&finding->amount.context, bytes + at, sizeof(ContextId));
        array_truncate(holders, 0);
        for (at += sizeof(ContextId); bytes[at]; at += strlen(bytes + at) + 1)
            array_add(holders, &(const char *){text_intern(bytes + at)});
        findings_note_holders(one, recording.holder_notes, false);
    }
    array_delete(holders);
    array_delete(one);
}

void side_notes_collect(void)
{
    for (unsigned i = 0; i < walks.count; i++) {
        Buffer sent = buffer_start();

        if (walk_finish_aside(&walks.all[i], &sent.out))
            receive(sent.bytes);
        else
            run_state.holders.has_failed = true;
        buffer_destroy(&sent);
    }
    walks.count = 0;
}

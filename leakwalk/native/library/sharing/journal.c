#include "native/library/sharing/journal.h"

#include "native/library/sharing/session.h"

enum { LINK_BYTES = sizeof(RecordHeading) + sizeof(ULong) };

static struct {
    char *chunk; /* NULL once it has ended. */
    ULong offset;
    size_t used;
} journal;

static void give_up(void)
{
    journal.chunk = NULL;
    session_note_trouble(TROUBLE_JOURNAL_FULL);
    session_set_state(SESSION_NONE);
}

static void start_chunk(void)
{
    journal.used = 0;
    if (!(journal.chunk = session_take_journal_chunk(&journal.offset)))
        give_up();
}

void journal_start(void)
{
    start_chunk();
}

static void put(RecordKind kind, const ULong *fields, unsigned count, const void *bytes,
                size_t size)
{
    char *at = journal.chunk + journal.used;
    RecordHeading heading = {kind, sizeof heading + count * sizeof *fields + size};

    memcpy(at, &heading, sizeof heading);
    for (unsigned i = 0; i < count; i++)
        ((ULong *)(at + sizeof heading))[i] = fields[i];
    if (size)
        memcpy(at + heading.size - size, bytes, size);
    journal.used += ROUND_UP(heading.size, sizeof(ULong));
}

/* The link is written first, since taking the next chunk unmaps this one. */
static void move_to_next_chunk(void)
{
    ULong next = session_next_offset();

    put(JOURNAL_NEXT_CHUNK, &next, 1, NULL, 0);
    if (next - __atomic_load_n(&counters->journal_read, __ATOMIC_RELAXED) > JOURNAL_MOST_UNREAD)
        give_up();
    else
        start_chunk();
}

void journal_add(RecordKind kind, const ULong *fields, unsigned count, const void *bytes,
                 size_t size)
{
    size = MIN(size, JOURNAL_MOST_BYTES);

    size_t room = sizeof(RecordHeading) + (count + 1) * sizeof *fields + size + LINK_BYTES;

    if (journal.chunk && journal.used + room > JOURNAL_CHUNK_BYTES)
        move_to_next_chunk();
    if (journal.chunk) {
        put(kind, fields, count, bytes, size);
        __atomic_store_n(&counters->journal_end, journal.offset + journal.used, __ATOMIC_RELEASE);
    }
}

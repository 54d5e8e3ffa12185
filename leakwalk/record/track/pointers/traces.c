#include "record/track/pointers/traces.h"

#include "core/base/containers.h"
#include "record/track/hash_keys.h"

/* A trace is a run of words, and its id is the number of the first. Its calls come last. */
enum { WORD_OUTER, WORD_COUNT, WORD_CALLS };
static Table words;

/* Open addressing, at most half full. Part of the hash chooses the slot. */
typedef struct __attribute__((packed, aligned(4))) {
    ULong hash;
    TraceId trace;
} Entry;

static struct {
    Entry *entries;
    unsigned mask, count;
} known;

static unsigned *word_of(TraceId trace, unsigned which)
{
    return TABLE_AT(unsigned, words, trace + which);
}

static Entry *entry_for(ULong hash)
{
    for (unsigned at = (unsigned)hash;; at++) {
        Entry *entry = &known.entries[at & known.mask];

        if (!entry->trace || entry->hash == hash)
            return entry;
    }
}

const Call *trace_call(TraceId trace)
{
    return call_by_id(*word_of(trace, WORD_CALLS));
}

TraceId trace_find(ULong hash)
{
    return known.entries ? entry_for(hash)->trace : 0;
}

static void make_room(void)
{
    enum { FIRST_ENTRIES = 1024 };
    Entry *old = known.entries;
    unsigned old_size = old ? known.mask + 1 : 0;

    if (++known.count <= old_size / 2)
        return;
    known.mask = MAX(2 * old_size, FIRST_ENTRIES) - 1;
    known.entries = NEW_ZEROED(Entry, known.mask + 1);
    for (unsigned at = 0; at < old_size; at++) {
        if (old[at].trace)
            *entry_for(old[at].hash) = old[at];
    }
    platform_release(old);
}

TraceId trace_add(ULong hash, ContextId outer, const unsigned *calls, unsigned count)
{
    TraceId trace = MAX(words.count, 1);

    CHECK(count <= TRACE_MOST_CALLS);
    if ((trace + 1) >> TRACE_BITS)
        return 0;
    table_reach(&words, trace + WORD_CALLS + count - 1, sizeof(unsigned));
    *word_of(trace, WORD_OUTER) = outer;
    *word_of(trace, WORD_COUNT) = count;
    for (unsigned i = 0; i < count; i++)
        *word_of(trace, WORD_CALLS + i) = calls[i];
    make_room();
    *entry_for(hash) = (Entry){hash, trace};
    return trace;
}

typedef struct {
    DoubleKey key; /* The parent and the call. */
    ContextId id;
} Child;

ContextId trace_child(ContextId parent, unsigned call)
{
    static HashTable children;
    Child *child = DOUBLE_KEY_NODE(Child, children, parent, call);

    return child->id = child->id ?: context_add(parent, call);
}

/* Moves all calls but the innermost into the outer context, so the next time costs one lookup. */
ContextId trace_context(TraceId trace)
{
    if (!trace)
        return CONTEXT_UNKNOWN;
    ContextId *outer = word_of(trace, WORD_OUTER);
    for (unsigned *count = word_of(trace, WORD_COUNT); *count > 1;)
        *outer = trace_child(*outer, *word_of(trace, WORD_CALLS + --*count));
    return trace_child(*outer, *word_of(trace, WORD_CALLS));
}

#include "record/track/refs/side_effects.h"

#include "core/blame/symbols.h"

typedef struct {
    Addr address;
    Effect effect;
} Entry;

static Array *entries;
static size_t sorted_count;

static int lowest_first(const void *first, const void *second)
{
    return THREE_WAY(((const Entry *)first)->address, ((const Entry *)second)->address);
}

/* Code is translated again and again, so repeats must go. */
static void tidy(void)
{
    if (sorted_count == array_size(entries))
        return;
    array_sort(entries, lowest_first);
    sorted_count = 0;
    for (size_t i = 0; i < array_size(entries); i++) {
        Entry entry = *ARRAY_AT(Entry, entries, i);

        if (sorted_count && ARRAY_AT(Entry, entries, sorted_count - 1)->address == entry.address)
            sorted_count--;
        *ARRAY_AT(Entry, entries, sorted_count++) = entry;
    }
    array_truncate(entries, sorted_count);
}

void side_effects_add(Addr instruction, Effect effect)
{
    enum { FEWEST_TIDIED = 1 << 18 };

    entries = entries ?: NEW_ARRAY(Entry);
    if (array_add(entries, &(Entry){instruction, effect}) > FEWEST_TIDIED + 2 * sorted_count)
        tidy();
}

/* The frame's own line is left out: the compiler may have made several stores of it. */
static bool is_on_another_line(const SourceFrame *frame, Addr address)
{
    const Array *frames = symbols_of_place(frame->object, address, false);

    for (size_t i = 0; i < array_size(frames); i++) {
        const SourceFrame *other = ARRAY_AT(SourceFrame, frames, i);

        if (other->function == frame->function)
            return !frame->file || other->line != frame->line;
    }
    return false;
}

/* Inlined code is mixed with its caller's, so another function's entry does not end the search. */
static unsigned search(const SourceFrame *frame, size_t index, int direction)
{
    enum { MOST_ENTRIES = 12, FURTHEST = 512 };
    unsigned found = 0;

    for (unsigned n = 0; n < MOST_ENTRIES && index < sorted_count; n++, index += direction) {
        const Entry *entry = ARRAY_AT(Entry, entries, index);

        if (entry->address - frame->address + FURTHEST > 2 * FURTHEST ||
            (!frame->function && entry->effect == EFFECT_RETURN))
            break;
        if (is_on_another_line(frame, entry->address))
            found |= entry->effect;
    }
    return found;
}

unsigned side_effects_around(const SourceFrame *frame)
{
    tidy();
    /* The entry at or just below the address is the frame's own, unless that is a tail call's
     * jump. */
    size_t above = ARRAY_COUNT_UP_TO(Entry, entries, address, frame->address);
    return search(frame, above, 1) | search(frame, above - 2 + frame->left_by_tail_call, -1);
}

#include "record/track/refs/followed_blocks.h"

#include "record/blocks/columns.h"
#include "record/process/memory.h"
#include "record/track/pointers/pointees.h"
#include "record/track/refs/references.h"

/* Each event costs one credit. A birth earns a fraction of what its block would cost. */
enum { FIRST_CREDIT = 1000000, CREDIT_FOR_A_BIRTH = 1 };
enum { BUCKETS = 1 << 16, MOST_FOLLOWED = 2 * BUCKETS, LONGEST_HISTORY = 1024 };
enum { SHORTENED_EACH = 128, KEPT_WHOLE = 32 };
enum { MOST_EVENTS = 4000, MOST_WITH_NO_COUNT = 600 };

uint8_t *followed_handle_bits;

static Followed **by_handle;
static ColumnId column; /* A number in `records`, which may since have been used again. */
static Table records;
static Followed *first_unused;
static Table births_by_site; /* Of ULong. */
static Long credit = FIRST_CREDIT;
static unsigned births;

void followed_start(void)
{
    column = column_create();
    by_handle = NEW_ZEROED(Followed *, BUCKETS);
    followed_handle_bits = NEW_ZEROED(uint8_t, FOLLOWED_BITS / 8);
    table_append(&records, sizeof(Followed));
}

Followed *followed_block(const Block *block)
{
    unsigned number = column_get(column, block);
    Followed *followed = TABLE_AT(Followed, records, number);

    return followed->handle && followed->start == block->start ? followed : NULL;
}

/* Handles that share a bit share a bucket. */
static Followed **bucket_of(Addr handle)
{
    unsigned bit = followed_bit_of(handle);

    return &by_handle[(bit >> 1 ^ bit >> 17) % BUCKETS];
}

Followed *followed_search(Addr handle)
{
    Followed *followed = *bucket_of(handle);

    while (followed && followed->handle != handle)
        followed = followed->next;
    return followed;
}

static void unlink_handle(const Followed *followed)
{
    unsigned bit = followed_bit_of(followed->handle);
    bool is_shared = false;

    for (Followed **link = bucket_of(followed->handle); *link;) {
        if (*link == followed) {
            *link = followed->next;
        } else {
            is_shared |= followed_bit_of((*link)->handle) == bit;
            link = &(*link)->next;
        }
    }
    followed_handle_bits[bit / 8] &= ~(!is_shared << bit % 8);
}

static void link_handle(Followed *followed, Addr handle)
{
    unsigned bit = followed_bit_of(handle);

    followed->handle = handle;
    followed->next = *bucket_of(handle);
    *bucket_of(handle) = followed;
    followed_handle_bits[bit / 8] |= 1U << bit % 8;
}

/* If no word of the block has changed, its site's other blocks tell. */
bool followed_has_count(const Followed *followed, const Block *block)
{
    for (CounterId id = counters_of_site(block->owner.site); id; id = counter_by_id(id)->next) {
        const Counter *counter = counter_by_id(id);

        if ((followed->counter ? id == followed->counter && counter_is_count(counter)
                               : counter_is_proven(counter)) &&
            (counter->offset == OFFSET_DESCRIBED ||
             references_word_is(block, counter, followed->count)))
            return true;
    }
    return false;
}

void followed_move_handle(Followed *followed, Addr handle)
{
    unlink_handle(followed);
    link_handle(followed, handle);
}

/* A site's first blocks, and ever fewer later ones, can go into debt: rare code is where leaks
 * are. */
static bool is_worth_following(SiteId site)
{
    ULong of_site = ++*TABLE_REACH(ULong, births_by_site, site);

    credit += CREDIT_FOR_A_BIRTH;
    return credit > ((of_site & (of_site - 1)) ? 0 : -FIRST_CREDIT);
}

Followed *followed_from_birth(const Block *block)
{
    if (!is_worth_following(block->owner.site) || (!first_unused && records.count > MOST_FOLLOWED))
        return NULL;
    unsigned number =
        first_unused ? first_unused->number : table_append(&records, sizeof(Followed));
    Followed *followed = TABLE_AT(Followed, records, number);

    first_unused = followed->next;
    *followed = (Followed){.history = followed->history ?: NEW_ARRAY(HistoryEntry),
                           .past_events = followed->past_events ?: NEW_ARRAY(PastEvent),
                           .start = block->start,
                           .size = block->size,
                           .count = 1,
                           .number = number,
                           .birth = ++births};
    link_handle(followed, block->start);
    column_set(column, block, number);
    return followed;
}

bool followed_note_link(Followed *followed, Addr word, int amount)
{
    size_t offset = word - followed->start;

    if (!amount || offset > UINT16_MAX || offset + 2 * sizeof(Addr) > followed->size)
        return false;
    for (size_t i = 0; i < COUNT_OF(followed->links); i++) {
        if (followed->links[i].pointers && followed->links[i].offset == offset)
            return !(followed->links[i].pointers += amount);
    }
    /* A link is two pointers. Until it is on a list, they are its own address. */
    Addr link[2];
    bool is_link = amount > 0 && memory_read(word, link, sizeof link) && link[0] && link[1] &&
                   IS_WORD_ALIGNED(link[0]) && link[0] - pointees.low < pointees.length;

    for (size_t i = 0; is_link && i < COUNT_OF(followed->links); i++) {
        if (!followed->links[i].pointers) {
            followed->links[i].offset = offset;
            followed->links[i].pointers = 1;
            return true;
        }
    }
    return false;
}

bool followed_note_event(Followed *followed)
{
    unsigned most = followed->counter ? MOST_EVENTS : MOST_WITH_NO_COUNT;

    credit--;
    /* A short run can afford the busy blocks too, which often live to its end. */
    if (LIKELY(++followed->events < most || credit > FIRST_CREDIT / 2))
        return true;
    followed_end(followed, false);
    return false;
}

size_t followed_first_inner(const Followed *followed, size_t number)
{
    unsigned began = followed_entry(followed, number)->began;

    while (number && followed_entry(followed, number - 1)->ended > began)
        number--;
    return number;
}

unsigned followed_times(const Followed *followed, const Outcome *outcome)
{
    unsigned times = 0;

    for (size_t i = 0; i < array_size(followed->history); i++) {
        const HistoryEntry *entry = followed_entry(followed, i);

        times += entry->outcome == outcome ? entry->times : 0;
    }
    return times;
}

/* Of all but the last calls, it drops those that are innocent, and counts those that are repeated.
 * A call stays for as long as any of its own calls does. */
static void shorten(Followed *followed)
{
    size_t count = array_size(followed->history);
    size_t kept = 0;

    for (size_t number = 0; number < count; number++) {
        HistoryEntry entry = *followed_entry(followed, number);
        unsigned *seen_at = &entry.outcome->seen_at;
        bool can_go = number + KEPT_WHOLE < count &&
                      (!kept || followed_entry(followed, kept - 1)->ended <= entry.began);

        if (can_go && entry.outcome->is_innocent)
            continue;
        if (can_go && *seen_at < kept &&
            followed_entry(followed, *seen_at)->outcome == entry.outcome) {
            followed_entry(followed, *seen_at)->times += entry.times;
        } else {
            *seen_at = (unsigned)kept;
            *followed_entry(followed, kept++) = entry;
        }
    }
    array_truncate(followed->history, kept);
    followed->shortened_to = (unsigned)kept;
}

void followed_note_outcome(Followed *followed, Outcome *outcome, unsigned began)
{
    outcome->is_innocent |= followed->is_freed;
    if (!followed->handle)
        return;
    array_add(followed->history, &(HistoryEntry){outcome, began, followed->events, 1});
    if (array_size(followed->history) == followed->shortened_to + SHORTENED_EACH)
        shorten(followed);
    if (array_size(followed->history) >= LONGEST_HISTORY)
        followed_end(followed, false);
}

static void forget_history(Followed *followed, bool is_innocent)
{
    for (size_t i = 0; is_innocent && i < array_size(followed->history); i++)
        followed_entry(followed, i)->outcome->is_innocent = true;
    array_truncate(followed->history, 0);
    array_truncate(followed->past_events, 0);
    followed->shortened_to = 0;
}

void followed_restart(Followed *followed, bool has_died)
{
    forget_history(followed, has_died);
    followed->count = 1;
    followed->birth = ++births;
}

void followed_end(Followed *followed, bool is_freed)
{
    forget_history(followed, is_freed);
    unlink_handle(followed);
    followed->handle = 0;
    followed->is_freed = is_freed;
    followed_discard(followed);
}

void followed_discard(Followed *followed)
{
    if (followed->handle || followed->balances)
        return;
    followed->next = first_unused;
    first_unused = followed;
}

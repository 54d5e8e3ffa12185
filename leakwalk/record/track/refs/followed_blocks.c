#include "record/track/refs/followed_blocks.h"

#include "record/blocks/columns.h"

/* Each event costs one credit. A birth earns a fraction of what its block would cost. */
enum { FIRST_CREDIT = 1000000, CREDIT_FOR_A_BIRTH = 1 };
enum { MOST_FOLLOWED = 2 * FOLLOWED_BUCKETS, LONGEST_HISTORY = 400 };
enum { MOST_EVENTS = 4000, MOST_WITH_NO_COUNT = 600 };

Followed **followed_by_handle;

static ColumnId column; /* A number in `records`, which may since have been used again. */
static Table records;
static Followed *first_unused;
static Table births_by_site; /* Of ULong. */
static Long credit = FIRST_CREDIT;

void followed_start(void)
{
    column = column_create();
    followed_by_handle = NEW_ZEROED(Followed *, FOLLOWED_BUCKETS);
    table_append(&records, sizeof(Followed));
}

Followed *followed_block(const Block *block)
{
    unsigned number = column_get(column, block);
    Followed *followed = TABLE_AT(Followed, records, number);

    return followed->handle && followed->start == block->start ? followed : NULL;
}

static void unlink_handle(const Followed *followed)
{
    Followed **link = followed_bucket(followed->handle);

    while (*link != followed)
        link = &(*link)->next;
    *link = followed->next;
}

static void link_handle(Followed *followed, Addr handle)
{
    followed->handle = handle;
    followed->next = *followed_bucket(handle);
    *followed_bucket(handle) = followed;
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
    ULong births = ++*TABLE_REACH(ULong, births_by_site, site);

    credit += CREDIT_FOR_A_BIRTH;
    return credit > ((births & (births - 1)) ? 0 : -FIRST_CREDIT);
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
                           .start = block->start,
                           .size = block->size,
                           .count = 1,
                           .number = number};
    link_handle(followed, block->start);
    column_set(column, block, number);
    return followed;
}

bool followed_note_event(Followed *followed)
{
    unsigned most = followed->counter ? MOST_EVENTS : MOST_WITH_NO_COUNT;

    credit--;
    if (LIKELY(++followed->events < most && array_size(followed->history) < LONGEST_HISTORY))
        return true;
    followed_end(followed, false);
    return false;
}

static bool has_had(const Followed *followed, const Outcome *outcome)
{
    for (size_t i = array_size(followed->history); i-- > 0;) {
        if (ARRAY_AT(HistoryEntry, followed->history, i)->outcome == outcome)
            return true;
    }
    return false;
}

void followed_note_outcome(Followed *followed, Outcome *outcome, unsigned first_inner)
{
    outcome->is_innocent |= followed->is_freed;
    if (followed->handle && (first_inner < array_size(followed->history) ||
                             !(outcome->is_innocent || has_had(followed, outcome))))
        array_add(followed->history, &(HistoryEntry){outcome, first_inner});
}

void followed_end(Followed *followed, bool is_freed)
{
    for (size_t i = 0; is_freed && i < array_size(followed->history); i++)
        ARRAY_AT(HistoryEntry, followed->history, i)->outcome->is_innocent = true;
    array_truncate(followed->history, 0);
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

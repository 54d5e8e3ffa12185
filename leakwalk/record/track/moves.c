#include "record/track/moves.h"

#include "core/blame/view.h"
#include "record/heap/heap.h"
#include "record/track/fates.h"
#include "record/track/pointees.h"
#include "record/track/store_shadow.h"

enum { NEWEST_KEPT = 4, RECENT_BITS = 10, LEAST_COPIED = 8 * sizeof(Addr) };

/* The latest change to a pointer, by a hash of its value. */
typedef struct {
    Addr word, value, call;
    TraceId removed; /* The trace that the word had, if this is a removal. */
} Recent;

static Recent *recent;

/* A growing array is among these while it is filled. */
static Block newest[NEWEST_KEPT];
static unsigned births;

/* By block: the latest word of a new block that was given a pointer to it. A large array is filled
 * long before the old one is freed, so `recent` has forgotten. */
static ColumnId copy_column;

void moves_init(void)
{
    recent = NEW_ZEROED(Recent, 1 << RECENT_BITS);
    copy_column = column_create();
}

void moves_note_birth(const Block *block)
{
    newest[births++ % NEWEST_KEPT] = *block;
}

static Recent *recent_for(Addr value)
{
    return &recent[(uint32_t)(value >> 2) * 0x9e3779b1U >> (32 - RECENT_BITS)];
}

/* A word that has a trace can be read. */
static bool holds(Addr word, Addr value)
{
    return *store_entry(word) && *(const Addr *)word == value;
}

/* The line that allocated it, inside any container but outside any wrapper. */
static const SourceFrame *maker_of(const Block *block)
{
    View view = view_blamed(site_by_id(block->owner.site)->context, BLAME_CALLER);

    return view_frame(view);
}

static bool have_one_maker(const Block *one, const Block *other)
{
    if (one->owner.site == other->owner.site)
        return true;
    const SourceFrame *first = maker_of(one);
    const SourceFrame *second = maker_of(other);
    return first == second ||
           (first->file && first->file == second->file && first->line == second->line);
}

static bool are_like_nodes(const Block *one, const Block *other)
{
    return one->size == other->size && have_one_maker(one, other);
}

/* Within one call: an array that shifts, or the links of nodes. A node that is appended to a list
 * from elsewhere looks the same as one whose neighbours change, and counts as that. */
static bool is_relinking(const Block *block, Addr from, Addr to)
{
    Block old;
    Block new;
    bool was_in_block = pointee_of(from, &old);

    if (!pointee_of(to, &new))
        return false;
    if (was_in_block && old.start == new.start)
        return true;
    return are_like_nodes(&new, block) ||
           (was_in_block && block_is_in_flight(&new) && are_like_nodes(&old, block));
}

/* The new array is still in the hands of the call that made it. Two lists' nodes can have one maker
 * too, but have one size. */
static bool is_growth(Addr from, Addr to)
{
    Block old;
    Block new;

    if (!pointee_of(to, &new) || !block_is_in_flight(&new) || !pointee_of(from, &old) ||
        old.size == new.size)
        return false;
    /* Or it is a copy, word for word, of more than a small record has. */
    return have_one_maker(&old, &new) ||
           (from - old.start == to - new.start &&new.size > old.size &&old.size >= LEAST_COPIED);
}

/* A list's head, or a node's link, now skips the node that it led to. */
static TraceId trace_past(const Block *skipped, const Change *store)
{
    enum { LARGEST_NODE = 256 };
    Addr end = skipped->start + MIN(skipped->size, LARGEST_NODE);

    if (skipped->size != store->block->size || skipped->start == store->block->start)
        return 0;
    for (Addr word = skipped->start; (word = store_shadow_next(word, end)); word += sizeof(Addr)) {
        if (*(const Addr *)word == store->value)
            return have_one_maker(skipped, store->block) ? *store_entry(word) : 0;
    }
    return 0;
}

TraceId moves_note_store(const Change *store, const Block *before, TraceId trace)
{
    Recent *latest = recent_for(store->value);
    Recent removal = *latest;
    bool is_in_new_block = false;

    *latest = (Recent){store->word, store->value, store->call, 0};
    for (unsigned i = 0; i < NEWEST_KEPT; i++)
        is_in_new_block |= store->word - newest[i].start < newest[i].size;
    if (is_in_new_block)
        *column_cell(copy_column, store->block) = (uint32_t)(store->word / sizeof(Addr));
    if (removal.removed && removal.value == store->value && removal.word != store->word &&
        ((removal.call == store->call && is_relinking(store->block, removal.word, store->word)) ||
         (is_in_new_block && is_growth(removal.word, store->word))))
        return removal.removed;
    return (before ? trace_past(before, store) : 0) ?: trace;
}

/* A smart pointer can have two words that point into one block. */
static Addr copy_of(const Change *removal)
{
    Addr word = (Addr)*column_cell(copy_column, removal->block) * sizeof(Addr);

    if (!word || word == removal->word || holds(word, removal->value))
        return word == removal->word ? 0 : word;
    if (holds(word - sizeof(Addr), removal->value))
        return word - sizeof(Addr);
    return holds(word + sizeof(Addr), removal->value) ? word + sizeof(Addr) : 0;
}

bool moves_note_removal(const Change *removal, TraceId trace)
{
    Recent *latest = recent_for(removal->value);
    Recent store = *latest;
    Addr to = store.word;

    *latest = (Recent){removal->word, removal->value, removal->call, trace};
    if (store.removed || store.value != removal->value || store.call != removal->call ||
        to == removal->word || !holds(to, store.value) ||
        !is_relinking(removal->block, removal->word, to)) {
        if (!(to = copy_of(removal)) || !is_growth(removal->word, to))
            return false;
    }
    *store_entry(to) = trace;
    latest->removed = 0;
    latest->word = to;
    return true;
}

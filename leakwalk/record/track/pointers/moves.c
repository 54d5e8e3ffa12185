#include "record/track/pointers/moves.h"

#include "core/blame/rules.h"
#include "core/blame/view.h"
#include "record/heap/heap.h"
#include "record/track/pointers/last_events.h"
#include "record/track/pointers/store_shadow.h"

enum { NEWEST_KEPT = 4, RECENT_BITS = 10, LEAST_COPIED = 8 * sizeof(Addr) };

/* The latest store and removal of a pointer, by a hash of its value. */
typedef struct {
    Addr value;
    Addr stored_at, stored_by; /* A word or 0, and a call. */
    Addr removed_from, removed_by;
    TraceId trace; /* The entry that `removed_from` had. */
} Recent;

static Recent *recent;

/* The latest blocks to be allocated. A growing array's new block is among them as it is filled. */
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

static Recent *recent_for(const PointerWord *change)
{
    Recent *found = &recent[(uint32_t)(change->value >> 2) * 0x9e3779b1U >> (32 - RECENT_BITS)];

    if (found->value != change->value) {
        found->value = change->value;
        found->stored_at = found->removed_from = 0;
    }
    return found;
}

/* A word with an entry is known to be mapped, so it is safe to read. */
static bool holds(Addr word, Addr value)
{
    return *store_entry(word) && *(const Addr *)word == value;
}

/* The line that allocated it, inside any container but outside any wrapper. */
static SourceFrame *allocating_line(const Block *block)
{
    View view = view_blamed(site_by_id(block->owner.site)->context, BLAME_CALLER);

    return view_frame(view);
}

static bool share_allocating_line(const Block *one, const Block *other)
{
    if (one->owner.site == other->owner.site)
        return true;
    const SourceFrame *first = allocating_line(one);
    const SourceFrame *second = allocating_line(other);
    return first == second ||
           (first->file && first->file == second->file && first->line == second->line);
}

/* Whether a pointer has only shifted within an array, or gone between the links of nodes of its
 * block's size. Appending a node to another list looks the same, and counts as a move too. */
static bool is_relinking(const Block *block, Addr from, Addr to)
{
    Block old;
    Block new;

    if (!pointee_of(to, &new))
        return false;
    return new.size == block->size ||
           (pointee_of(from, &old) &&
            (old.start == new.start || (old.size == block->size && block_is_held_by_frame(&new))));
}

/* Whether a pointer is being copied to the block that replaces an array: one of another size that a
 * frame still holds. The sizes must differ, since the nodes of two lists can share a line too. */
static bool is_growth(Addr from, Addr to)
{
    Block old;
    Block grown;

    if (!pointee_of(to, &grown) || !block_is_held_by_frame(&grown) || !pointee_of(from, &old) ||
        old.size == grown.size)
        return false;
    bool is_larger = grown.size > old.size;
    bool keeps_its_place = from - old.start == to - grown.start;

    /* All std::vectors are allocated by one line, so in a library that is not enough. */
    if (share_allocating_line(&old, &grown))
        return is_larger || keeps_its_place ||
               !frame_has_role(allocating_line(&grown), ROLE_LIBRARY);
    /* Or it is a copy, word for word, of more than a small record has. */
    return is_larger && keeps_its_place && old.size >= LEAST_COPIED;
}

/* For `link = node->next`: the entry of the unlinked node's word that has the same pointer, or
 * 0. */
static TraceId trace_in_unlinked(const Block *skipped, const PointerWord *store)
{
    enum { LARGEST_NODE = 256 };
    Addr end = skipped->start + MIN(skipped->size, LARGEST_NODE);

    /* A pointer that goes further in is to one of an arena's many objects. */
    if (skipped->size != store->block->size || skipped->start == store->block->start ||
        store->value - store->block->start >= LARGEST_NODE)
        return 0;
    for (Addr word = skipped->start; (word = store_shadow_next(word, end)); word += sizeof(Addr)) {
        if (*(const Addr *)word == store->value)
            return *store_entry(word);
    }
    return 0;
}

TraceId moves_note_store(const PointerWord *store, const Block *before, TraceId trace)
{
    Recent *latest = recent_for(store);
    Addr from = latest->removed_from;
    bool is_in_new_block = false;

    latest->stored_at = store->word;
    latest->stored_by = store->call;
    if (latest->removed_by != store->call)
        latest->removed_from = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < NEWEST_KEPT; i++)
        is_in_new_block |= store->word - newest[i].start < newest[i].size;
    if (is_in_new_block)
        *column_cell(copy_column, store->block) = (uint32_t)(store->word / sizeof(Addr));
    if (from && from != store->word && untagged_for(store->block, latest->trace) &&
        ((latest->removed_by == store->call && is_relinking(store->block, from, store->word)) ||
         (is_in_new_block && is_growth(from, store->word))))
        return latest->trace;
    return (before ? trace_in_unlinked(before, store) : 0) ?: trace;
}

/* The word of a new block that has a copy of the removed pointer, or 0. The words beside the noted
 * one are tried too, since a smart pointer can have two that point into one block. */
static Addr copy_of(const PointerWord *removal)
{
    uint32_t *noted = column_cell(copy_column, removal->block);
    Addr word = (Addr)*noted * sizeof(Addr);
    Block holder;

    if (!word || word == removal->word)
        return 0;
    if (!pointee_of(word, &holder) || !block_is_held_by_frame(&holder))
        return *noted = 0; /* The array is complete, so later removals need not look. */
    if (holds(word, removal->value))
        return word;
    if (holds(word - sizeof(Addr), removal->value))
        return word - sizeof(Addr);
    return holds(word + sizeof(Addr), removal->value) ? word + sizeof(Addr) : 0;
}

bool moves_note_removal(const PointerWord *removal, TraceId trace)
{
    Recent *latest = recent_for(removal);
    Addr from = removal->word;
    Addr to = latest->stored_at;

    /* A rehash stores a pointer several times, and takes it out of those words again. */
    if (!latest->removed_from || latest->removed_by != removal->call ||
        !untagged_for(removal->block, latest->trace))
        latest->trace = trace;
    latest->removed_from = from;
    latest->removed_by = removal->call;
    /* A vector store is told of before it happens, so check the entry of `to` and not its value. */
    if (!to || to == from || latest->stored_by != removal->call ||
        !untagged_for(removal->block, *store_entry(to)) ||
        !is_relinking(removal->block, from, to)) {
        if (!(to = copy_of(removal)) || !is_growth(from, to))
            return false;
    }
    *store_entry(to) = latest->trace;
    return true;
}

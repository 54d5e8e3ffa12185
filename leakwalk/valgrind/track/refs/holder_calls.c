#include "valgrind/track/refs/holder_calls.h"

#include "record/track/pointers/store_shadow.h"
#include "record/track/refs/followed_blocks.h"
#include "valgrind/track/holder_bytes.h"
#include "valgrind/track/pointers/pointer_stores.h"
#include "valgrind/track/pointers/trace_sites.h"
#include "valgrind/track/release_names.h"

enum { MOST_WORDS = 64, WORDS_PAST_LAST = 8 };

/* So many words of a local that is lent are watched, since the callee may overwrite them. */
enum { NEAR_WORDS = 4 };

/* What a call that releases nothing costs a function, of HOLDER_CALLS_PATIENCE. */
enum { FOR_NO_SIGHTING = 8, FOR_SIGHTINGS = 128, FOR_A_TEARDOWN = 1 };

typedef struct {
    Followed *followed;
    Addr handle, word;
    HolderUse *use;
    UInt birth, began;
    Int count;
    UChar argument, index;
    UInt holder; /* Its number among the activation's. */
    Bool is_in_part;
    WordDetail detail;
} Sighting;

typedef struct {
    HashNode node; /* Keyed by the function. */
    const HolderUse *use;
} KnownTeardown;

static HashTable teardowns;

const HolderUse *holder_calls_of(Addr function)
{
    const KnownTeardown *found = hash_find(&teardowns, function);

    return found ? found->use : NULL;
}

static void tire(HolderUse *use, UInt cost)
{
    use->idle_calls += use->holders ? FOR_A_TEARDOWN : cost;
}

/* A teardown may wipe its holder. */
static void keep_bytes(Activation *activation, Addr start, SizeT size)
{
    HolderBytes bytes;

    holder_bytes_take(&bytes, start, size);
    activation->sightings = activation->sightings ?: NEW_ARRAY(Sighting);
    activation->holders = activation->holders ?: NEW_ARRAY(HolderBytes);
    array_add(activation->holders, &bytes);
}

void holder_calls_look_through(Frame *top, Addr function, HolderUse *use, UInt number, Addr value)
{
    Addr end = value + (use->holders >> number & 1 ? use->reach : MOST_WORDS) * sizeof(Addr);
    Bool is_local = is_on_running_stack(value, top->sp);
    Activation *activation = NULL;
    Block holder = {0};

    if (use->holders && !(use->holders >> number & 1) && use->idle_calls)
        return;
    if (is_local)
        end = MIN(end, recorder_running_stack()->high);
    else if (pointee_of(value, &holder))
        end = MIN(end, holder.start + holder.size);
    /* Elsewhere, only a word with an entry is known to be mapped. */
    for (Addr word = value; IS_WORD_ALIGNED(value) && word + sizeof(Addr) <= end;
         word += sizeof(Addr)) {
        Addr pointer = (is_local ? word >= top->sp : *store_entry(word)) ? *(const Addr *)word : 0;
        Followed *followed = pointer - pointees.low < pointees.length && pointer != holder.start
                                 ? followed_with_handle(pointer)
                                 : NULL;

        if (followed && is_local && word < value + NEAR_WORDS * sizeof(Addr))
            store_shadow_set(word, ON_STACK);
        if (followed && !activation && (activation = activation_for(top, function)))
            keep_bytes(activation, value, is_local || holder.start ? end - value : 0);
        if (!followed || !activation)
            continue;
        array_add(activation->sightings,
                  &(Sighting){followed, pointer, word, use, followed->birth, followed->events,
                              followed->count, number, (word - value) / sizeof(Addr),
                              array_size(activation->holders) - 1, value != holder.start,
                              holder.start ? word_detail(&holder, word) : (WordDetail){0}});
    }
    if (!activation)
        tire(use, FOR_NO_SIGHTING);
}

static Bool has_outlived(const Sighting *sighting)
{
    return sighting->followed->birth == sighting->birth &&
           sighting->followed->handle == sighting->handle;
}

static Bool was_released(const Sighting *sighting)
{
    const Followed *followed = sighting->followed;

    return has_outlived(sighting) ? followed->count < sighting->count
                                  : followed->birth != sighting->birth || followed->is_freed;
}

static void learn_from(const Sighting *released, Addr function)
{
    HolderUse *use = released->use;

    if (!use->holders)
        HASH_NODE(KnownTeardown, teardowns, function)->use = use;
    use->idle_calls = 0;
    use->holders |= 1U << released->argument;
    use->reach = MAX(use->reach, MIN(released->index + 1 + WORDS_PAST_LAST, MOST_WORDS));
    use->parts |= released->is_in_part << released->argument;
}

static void note_outcome(const Sighting *sighting, const Activation *activation, const Frame *frame,
                         Bool has_released)
{
    Bool is_there =
        (is_on_running_stack(sighting->word, activation->sp) || *store_entry(sighting->word)) &&
        *(const Addr *)sighting->word == sighting->handle;
    OutcomeKey key = {.function = activation->function,
                      .exit = activation->path.end,
                      .last_branches = (uint16_t)activation->path.branches,
                      .arguments = 1U << sighting->argument,
                      .field = 1 + sighting->index,
                      .changes = sighting->followed->count < sighting->count ? -1 : 0,
                      .stores = is_there ? 0 : -1};
    bool is_new;
    Outcome *outcome = outcome_like(&key, &is_new);

    if (!outcome)
        return;
    if (is_new) {
        outcome->caller = trace_of_caller(frame);
        outcome->branches = activation->path.branches;
        outcome->has_released = has_released;
        outcome->word = sighting->detail;
        outcome->holder = NEW(HolderBytes);
        *outcome->holder = *ARRAY_AT(HolderBytes, activation->holders, sighting->holder);
    }
    if (followed_note_event(sighting->followed))
        followed_note_outcome(sighting->followed, outcome, sighting->began);
}

/* A function that allocates is changing its holder, and not ending it, unless it is named so. */
static Bool may_end_holder(const Activation *activation, HolderUse *use)
{
    if (turnover.births == activation->at_start.births)
        return True;
    if (!use->is_name_known)
        use->is_named = release_name_of(activation->function) != NAMED_OTHERWISE;
    use->is_name_known = True;
    return use->is_named;
}

void holder_calls_end(Activation *activation, Frame *frame)
{
    const Array *sightings = activation->sightings;
    UInt released = 0;

    if (!array_size(sightings))
        return;
    Bool is_ending = frame && may_end_holder(activation, ARRAY_AT(Sighting, sightings, 0)->use);

    for (SizeT i = 0; is_ending && i < array_size(sightings); i++) {
        const Sighting *sighting = array_at(sightings, i);

        if (was_released(sighting)) {
            learn_from(sighting, activation->function);
            released |= 1U << sighting->argument;
        }
    }
    for (SizeT i = 0; is_ending && i < array_size(sightings); i++) {
        const Sighting *sighting = array_at(sightings, i);

        if (has_outlived(sighting) &&
            (sighting->followed->count == sighting->count || !sighting->followed->count))
            note_outcome(sighting, activation, frame, released >> sighting->argument & 1);
    }
    if (!released)
        tire(ARRAY_AT(Sighting, sightings, 0)->use, FOR_SIGHTINGS);
    array_truncate(activation->sightings, 0);
    array_truncate(activation->holders, 0);
}

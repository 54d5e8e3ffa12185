#include "valgrind/watch/suspects.h"

#include "core/blame/wrappers.h"
#include "record/process/memory.h"
#include "valgrind/code/functions.h"
#include "valgrind/watch/arguments.h"
#include "valgrind/watch/result_use.h"

enum {
    ENOUGH_SIGHTINGS = 12, /* So many are taken whatever their sizes, to rule out chance. */
    SIGHTINGS_AFTER_PROOF = 4,
    MOST_CALLS = 100,
    CALLS_WHILE_DOUBTED = 4, /* Most constructors run too seldom to be worth a translation. */
};

typedef struct {
    HashNode node; /* Keyed by its entry. */
    const CodeObject *object;
    Suspect *suspects;
    Bool has_result;
} SuspectFunction;

struct Suspect {
    HashNode node; /* Keyed by the place's address. */
    SuspectFunction *function;
    CodePlace place;
    Suspect *next;      /* Of the same function. */
    Evidence *evidence; /* NULL before the first sighting, and once it is cleared. */
    SizeT latest_size;
    UInt calls;
    UInt sightings_as_wrapper;
    Bool is_cleared, is_wrapper;
    Bool is_doubted; /* What were probably its first arguments did not fit. */
};

static Bool is_named(Addr address)
{
    return function_at(address).name != NULL;
}

static bool functions_differ(const void *first, const void *second)
{
    return ((const SuspectFunction *)first)->object != ((const SuspectFunction *)second)->object;
}

static bool suspects_differ(const void *first, const void *second)
{
    return ((const Suspect *)first)->function != ((const Suspect *)second)->function;
}

static Suspect *suspect_at(CodePlace entry, CodePlace place)
{
    static HashTable functions;
    static HashTable suspects;
    SuspectFunction key = {{entry.address}, .object = entry.object};
    SuspectFunction *function = HASH_NODE_LIKE(SuspectFunction, functions, key, functions_differ);
    Suspect wanted = {{place.address}, function, place, .next = function->suspects};
    UInt known = suspects.count;
    Suspect *suspect = HASH_NODE_LIKE(Suspect, suspects, wanted, suspects_differ);

    if (suspects.count > known)
        function->suspects = suspect;
    return suspect;
}

static CodePlace entry_of_callee(const Call *call)
{
    return (CodePlace){call->target_object, call->key.flags & CALL_LEFT
                                                ? function_at(call->key.target).entry
                                                : call->key.target};
}

/* Code with no symbol is taken for part of the function that was called. */
static Suspect *find_caller(const Call *call, const Call *outer)
{
    Function function = function_at(call->address);
    CodePlace entry = function.name && !VG_(strstr)(function.name, ".cold")
                          ? (CodePlace){call->object, function.entry}
                          : entry_of_callee(outer);

    return entry.address && call->address && !(call->key.flags & CALL_SIGNAL)
               ? suspect_at(entry, (CodePlace){call->object, call->address})
               : NULL;
}

/* A program can have a million contexts, and far fewer calls. */
typedef struct {
    const Call *outer;
    Suspect *caller, *callee;
} SuspectsOfCall;

static SuspectsOfCall *suspects_of(const Call *call)
{
    static Table by_call;

    return TABLE_REACH(SuspectsOfCall, by_call, call->id);
}

Suspect *suspect_calling(ContextId context)
{
    ContextId parent = context_by_id(context)->parent;
    SuspectsOfCall *known = suspects_of(context_call(context));

    if (context_is_root(parent))
        return NULL;
    if (!known->outer || known->outer->key.target != context_call(parent)->key.target) {
        known->outer = context_call(parent);
        known->caller = find_caller(context_call(context), known->outer);
    }
    return known->caller;
}

Suspect *suspect_left_from(ContextId context, Bool is_in_allocator)
{
    const Call *call = context_call(context);

    if (!(call->key.flags & CALL_LEFT) && !(is_in_allocator && call->has_unnamed_callee))
        return NULL;
    SuspectsOfCall *known = suspects_of(call);
    if (!known->callee)
        known->callee =
            suspect_at(entry_of_callee(call), (CodePlace){call->target_object, call->key.target});
    return known->callee;
}

Interest suspect_interest(const Suspect *suspect, SizeT size)
{
    Bool has_enough = suspect->evidence && suspect->evidence->sightings >= ENOUGH_SIGHTINGS;

    if (suspect->is_cleared)
        return SUSPECT_CLEARED;
    if (suspect->is_wrapper)
        return (has_enough && suspect->sightings_as_wrapper >= SIGHTINGS_AFTER_PROOF) ||
                       suspect->calls >= MOST_CALLS
                   ? SUSPECT_SETTLED
                   : SUSPECT_WANTED;
    return has_enough && size == suspect->latest_size ? SUSPECT_WAITING : SUSPECT_WANTED;
}

/* The report can name a function that the run could not, and then asks about its entry. */
static void set_verdict(Suspect *suspect, Bool is_wrapper)
{
    void (*tell)(CodePlace place) = is_wrapper ? wrappers_add : wrappers_withdraw;
    CodePlace entry = {suspect->function->object, suspect->function->node.key};

    if (suspect->is_wrapper == is_wrapper)
        return;
    suspect->is_wrapper = is_wrapper;
    tell(suspect->place);
    if (entry.address != suspect->place.address && !is_named(entry.address))
        tell(entry);
}

static UInt proven_guesses(const SuspectFunction *function)
{
    UInt proven = 0;

    for (const Suspect *suspect = function->suspects; suspect; suspect = suspect->next)
        proven |= suspect->evidence ? evidence_proven(suspect->evidence) : 0;
    return proven;
}

static void update_verdicts(const SuspectFunction *function)
{
    UInt proven = function->has_result ? proven_guesses(function) : 0;

    for (Suspect *suspect = function->suspects; suspect; suspect = suspect->next)
        set_verdict(suspect, suspect->evidence && (evidence_possible(suspect->evidence) & proven));
}

void suspect_clear(Suspect *suspect)
{
    platform_release(suspect->evidence);
    suspect->evidence = NULL;
    suspect->is_cleared = True;
    update_verdicts(suspect->function);
}

void suspect_count_call(Suspect *suspect)
{
    if (++suspect->calls > MOST_CALLS && !suspect->is_wrapper)
        suspect_clear(suspect);
}

static SizeT zeros_at(Addr start, SizeT room)
{
    UChar bytes[WRAPPER_MOST_ADDED];
    SizeT length = MIN(room, sizeof bytes);
    SizeT zeros = 0;

    if (memory_read(start, bytes, length)) {
        while (zeros < length && !bytes[zeros])
            zeros++;
    }
    return zeros;
}

static void add_sighting(Suspect *suspect, const Sighting *sighting, ContextId context)
{
    SuspectFunction *function = suspect->function;

    suspect->evidence = suspect->evidence ?: NEW(Evidence);
    suspect->latest_size = sighting->size;
    suspect->sightings_as_wrapper += suspect->is_wrapper;
    evidence_add(suspect->evidence, sighting);
    if (!evidence_possible(suspect->evidence)) {
        suspect_clear(suspect);
        return;
    }
    if (!function->has_result && proven_guesses(function))
        function->has_result = result_is_used(context);
    update_verdicts(function);
}

static Bool fits_some_guess(const Sighting *sighting)
{
    Evidence alone = {0};

    evidence_add(&alone, sighting);
    return evidence_possible(&alone) != 0;
}

Bool suspect_judge(Suspect *suspect, const Block *block, Return call)
{
    Addr entry = suspect->function->node.key;
    Sighting sighting = {.size = block->size, .offset = call.result - block->start};

    if (sighting.offset > block->size)
        suspect_clear(suspect);
    if (suspect->is_cleared)
        return False;
    sighting.zeros = zeros_at(call.result, sighting.size - sighting.offset);
    if (arguments_recorded(entry, call.sp, &sighting)) {
        add_sighting(suspect, &sighting, call.context);
        return !suspect->is_cleared;
    }
    if (suspect->calls == 1 && arguments_of_first_call(entry, call.sp, &sighting)) {
        suspect->is_doubted = !fits_some_guess(&sighting);
        if (!suspect->is_doubted)
            add_sighting(suspect, &sighting, call.context);
    } else if (suspect->is_doubted && suspect->evidence && block->size != suspect->latest_size) {
        /* A register left over from its last call fits every call but the one just missed. */
        suspect_clear(suspect);
        return False;
    }
    if (!suspect->is_doubted || suspect->calls >= CALLS_WHILE_DOUBTED)
        arguments_record(entry);
    return !suspect->is_doubted;
}

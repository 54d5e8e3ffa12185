#include "valgrind/watch/wrapper_candidates.h"

#include "core/blame/wrappers.h"
#include "record/process/memory.h"
#include "valgrind/code/functions.h"
#include "valgrind/watch/arguments.h"
#include "valgrind/watch/result_use.h"

enum {
    ENOUGH_SIGHTINGS = 12, /* This many are examined whatever their sizes, to rule out chance. */
    SIGHTINGS_AFTER_PROOF = 4,
    MOST_CALLS = 100,
    CALLS_WHILE_DOUBTED = 4, /* Most constructors run too seldom to be worth a translation. */
};

typedef struct {
    HashNode node; /* Keyed by its entry. */
    const CodeObject *object;
    Candidate *candidates;
    Bool has_result;
} CandidateFunction;

struct Candidate {
    HashNode node; /* Keyed by the place's address. */
    CandidateFunction *function;
    CodePlace place;
    Candidate *next;    /* Of the same function. */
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
    return ((const CandidateFunction *)first)->object !=
           ((const CandidateFunction *)second)->object;
}

static bool candidates_differ(const void *first, const void *second)
{
    return ((const Candidate *)first)->function != ((const Candidate *)second)->function;
}

static Candidate *candidate_at(CodePlace entry, CodePlace place)
{
    static HashTable functions;
    static HashTable candidates;
    CandidateFunction key = {{entry.address}, .object = entry.object};
    CandidateFunction *function =
        HASH_NODE_LIKE(CandidateFunction, functions, key, functions_differ);
    Candidate wanted = {{place.address}, function, place, .next = function->candidates};
    UInt known = candidates.count;
    Candidate *candidate = HASH_NODE_LIKE(Candidate, candidates, wanted, candidates_differ);

    if (candidates.count > known)
        function->candidates = candidate;
    return candidate;
}

static CodePlace entry_of_callee(const Call *call)
{
    return (CodePlace){call->target_object, call->key.flags & CALL_LEFT
                                                ? function_at(call->key.target).entry
                                                : call->key.target};
}

/* Code with no symbol is taken for part of the function that was called. */
static Candidate *find_caller(const Call *call, const Call *outer)
{
    Function function = function_at(call->address);
    CodePlace entry = function.name && !VG_(strstr)(function.name, ".cold")
                          ? (CodePlace){call->object, function.entry}
                          : entry_of_callee(outer);

    return entry.address && call->address && !(call->key.flags & CALL_SIGNAL)
               ? candidate_at(entry, (CodePlace){call->object, call->address})
               : NULL;
}

/* A program can have a million contexts, and far fewer calls. */
typedef struct {
    const Call *outer;
    Candidate *caller, *callee;
} CandidatesOfCall;

static CandidatesOfCall *candidates_of(const Call *call)
{
    static Table by_call;

    return TABLE_REACH(CandidatesOfCall, by_call, call->id);
}

Candidate *candidate_calling(ContextId context)
{
    ContextId parent = context_by_id(context)->parent;
    CandidatesOfCall *known = candidates_of(context_call(context));

    if (context_is_root(parent))
        return NULL;
    if (!known->outer || known->outer->key.target != context_call(parent)->key.target) {
        known->outer = context_call(parent);
        known->caller = find_caller(context_call(context), known->outer);
    }
    return known->caller;
}

Candidate *candidate_left_from(ContextId context, Bool is_in_allocator)
{
    const Call *call = context_call(context);

    if (!(call->key.flags & CALL_LEFT) && !(is_in_allocator && call->has_unnamed_callee))
        return NULL;
    CandidatesOfCall *known = candidates_of(call);
    if (!known->callee)
        known->callee =
            candidate_at(entry_of_callee(call), (CodePlace){call->target_object, call->key.target});
    return known->callee;
}

Interest candidate_interest(const Candidate *candidate, SizeT size)
{
    Bool has_enough = candidate->evidence && candidate->evidence->sightings >= ENOUGH_SIGHTINGS;

    if (candidate->is_cleared)
        return CANDIDATE_CLEARED;
    if (candidate->is_wrapper)
        return (has_enough && candidate->sightings_as_wrapper >= SIGHTINGS_AFTER_PROOF) ||
                       candidate->calls >= MOST_CALLS
                   ? CANDIDATE_SETTLED
                   : CANDIDATE_WANTED;
    return has_enough && size == candidate->latest_size ? CANDIDATE_WAITING : CANDIDATE_WANTED;
}

/* The report can name a function that the run could not, and then asks about its entry. */
static void set_verdict(Candidate *candidate, Bool is_wrapper)
{
    void (*tell)(CodePlace place) = is_wrapper ? wrappers_add : wrappers_withdraw;
    CodePlace entry = {candidate->function->object, candidate->function->node.key};

    if (candidate->is_wrapper == is_wrapper)
        return;
    candidate->is_wrapper = is_wrapper;
    tell(candidate->place);
    if (entry.address != candidate->place.address && !is_named(entry.address))
        tell(entry);
}

static UInt proven_guesses(const CandidateFunction *function)
{
    UInt proven = 0;

    for (const Candidate *candidate = function->candidates; candidate; candidate = candidate->next)
        proven |= candidate->evidence ? evidence_proven(candidate->evidence) : 0;
    return proven;
}

static void update_verdicts(const CandidateFunction *function)
{
    UInt proven = function->has_result ? proven_guesses(function) : 0;

    for (Candidate *candidate = function->candidates; candidate; candidate = candidate->next)
        set_verdict(candidate,
                    candidate->evidence && (evidence_possible(candidate->evidence) & proven));
}

void candidate_clear(Candidate *candidate)
{
    platform_release(candidate->evidence);
    candidate->evidence = NULL;
    candidate->is_cleared = True;
    update_verdicts(candidate->function);
}

void candidate_count_call(Candidate *candidate)
{
    if (++candidate->calls > MOST_CALLS && !candidate->is_wrapper)
        candidate_clear(candidate);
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

static void add_sighting(Candidate *candidate, const Sighting *sighting, ContextId context)
{
    CandidateFunction *function = candidate->function;

    candidate->evidence = candidate->evidence ?: NEW(Evidence);
    candidate->latest_size = sighting->size;
    candidate->sightings_as_wrapper += candidate->is_wrapper;
    evidence_add(candidate->evidence, sighting);
    if (!evidence_possible(candidate->evidence)) {
        candidate_clear(candidate);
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

Bool candidate_judge(Candidate *candidate, const Block *block, Return call)
{
    Addr entry = candidate->function->node.key;
    Sighting sighting = {.size = block->size, .offset = call.result - block->start};

    if (sighting.offset > block->size)
        candidate_clear(candidate);
    if (candidate->is_cleared)
        return False;
    sighting.zeros = zeros_at(call.result, sighting.size - sighting.offset);
    if (arguments_recorded(entry, call.sp, &sighting)) {
        add_sighting(candidate, &sighting, call.context);
        return !candidate->is_cleared;
    }
    if (candidate->calls == 1 && arguments_of_first_call(entry, call.sp, &sighting)) {
        candidate->is_doubted = !fits_some_guess(&sighting);
        if (!candidate->is_doubted)
            add_sighting(candidate, &sighting, call.context);
    } else if (candidate->is_doubted && candidate->evidence &&
               block->size != candidate->latest_size) {
        /* The earlier matches may have been a register left over from the previous call. */
        candidate_clear(candidate);
        return False;
    }
    if (!candidate->is_doubted || candidate->calls >= CALLS_WHILE_DOUBTED)
        arguments_record(entry);
    return !candidate->is_doubted;
}

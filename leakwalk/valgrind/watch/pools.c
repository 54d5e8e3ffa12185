#include "valgrind/watch/pools.h"

#include "core/base/text.h"
#include "core/model/pools.h"
#include "core/options/options.h"
#include "record/process/memory.h"
#include "record/scan/own_process.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/watch/reused_objects.h"
#include "valgrind/watch/trampolines.h"

typedef struct {
    const PoolDescription *description;
    Bool is_users;
    Bool is_suspected; /* The object being searched has its first sign. */
    Search search;     /* The latest. With no signs there is one, for all objects. */
} Candidate;

void (*pools_on_large_free)(void);
Bool (*pools_is_in_allocator)(ThreadId thread);

static Array *candidates;

static void add_candidate(const PoolDescription *description, Bool is_users)
{
    candidates = candidates ?: NEW_ARRAY(Candidate);
    array_add(candidates, &(Candidate){description, .is_users = is_users});
}

void pools_add_users(const PoolDescription *description)
{
    add_candidate(description, True);
}

static const HChar *sign_of(const Candidate *candidate, size_t number)
{
    const Array *signs = candidate->description->signs;

    return number < array_size(signs) ? *ARRAY_AT(const HChar *, signs, number) : NULL;
}

/* This runs for every symbol of every object. */
static Bool note_first_signs(Function symbol, Bool is_code, void *initials)
{
    (void)is_code;
    if (!((const Bool *)initials)[(UChar)symbol.name[0]])
        return True;
    for (size_t i = 0; i < array_size(candidates); i++) {
        Candidate *candidate = ARRAY_AT(Candidate, candidates, i);

        if (sign_of(candidate, 0) && VG_(strcmp)(symbol.name, sign_of(candidate, 0)) == 0)
            candidate->is_suspected = True;
    }
    return True;
}

static void suspect_candidates(const DebugInfo *object)
{
    Bool initials[256] = {False};

    for (size_t i = 0; i < array_size(candidates); i++) {
        Candidate *candidate = ARRAY_AT(Candidate, candidates, i);
        const HChar *sign = sign_of(candidate, 0);

        candidate->is_suspected = !sign;
        if (sign)
            initials[(UChar)*sign] = True;
    }
    symbols_each(object, note_first_signs, initials);
}

static Bool has_other_signs(const Candidate *candidate, const DebugInfo *object)
{
    for (size_t i = 1; sign_of(candidate, i); i++) {
        if (!symbol_named(object, sign_of(candidate, i)).name)
            return False;
    }
    return True;
}

static Search start_search(const Candidate *candidate)
{
    const PoolDescription *description = candidate->description;
    Search search = {.pool = NEW(FoundPool), .is_users = candidate->is_users};

    for (size_t i = 0; i < array_size(description->descriptions); i++)
        search_add(&search, ARRAY_AT(Description, description->descriptions, i));
    *search.pool = (FoundPool){description, description->is_optional ? POOL_ON_TRIAL : POOL_UNUSED,
                               .heap = search.heap};
    if (search.heap) {
        search.heap->is_pool = True;
        search.heap->keeps_every_block = description->interpreter != NULL;
    }
    return search;
}

static void search_for(Candidate *candidate, const CodeObject *object)
{
    const PoolDescription *description = candidate->description;
    const DebugInfo *symbols = code_of(object)->debug_info;
    Search *search = &candidate->search;

    own_process.has_python |= description->has_python_objects;
    if (sign_of(candidate, 0) && description->interpreter)
        object_by_id(object->id)->interpreter = description->interpreter;
    if (capture_options.mode != CAPTURE_SHADOW)
        return;
    if (sign_of(candidate, 0) || !search->pool) {
        array_delete(search->wishes);
        *search = start_search(candidate);
        search->pool->object = sign_of(candidate, 0) ? object : NULL;
    }
    if (candidate->is_users || !search_clashes(search, symbols))
        search_object(search, symbols);
    if (description->has_python_objects && sign_of(candidate, 0) && options.follows_scripts &&
        !scripts_stacks && scripts_start(object, pools_is_in_allocator)) {
        capture_options.has_scripts = True;
        reused_objects_start(search->heap);
    }
}

static void add_built_in(UInt set)
{
    Array *descriptions = NEW_ARRAY(const PoolDescription *);

    pool_descriptions_built_in(descriptions, set);
    for (size_t i = 0; i < array_size(descriptions); i++)
        add_candidate(*ARRAY_AT(const PoolDescription *, descriptions, i), False);
    array_delete(descriptions);
}

void pools_search(const CodeObject *object, UInt built_in)
{
    static Bool has_started;

    if (!has_started)
        add_built_in(built_in);
    has_started = True;
    if (candidates)
        suspect_candidates(code_of(object)->debug_info);
    for (size_t i = 0; i < array_size(candidates); i++) {
        Candidate *candidate = ARRAY_AT(Candidate, candidates, i);

        if (candidate->is_suspected && has_other_signs(candidate, code_of(object)->debug_info))
            search_for(candidate, object);
    }
}

void pools_report_unmatched(void)
{
    for (size_t i = 0; i < array_size(candidates); i++) {
        const Candidate *candidate = ARRAY_AT(Candidate, candidates, i);

        if (candidate->is_users && !candidate->search.pool)
            VG_(umsg)("Warning: no object had all the signs of %s.\n",
                      candidate->description->title);
        else if (candidate->is_users)
            search_report_unmatched(&candidate->search);
    }
}

static Bool is_mallocs(const ForeignBlock *block)
{
    Block around;

    return any_block_holding(block->start, &around) && around.start == block->start &&
           around.size == MAX(block->size, 1);
}

/* Python makes a few blocks before it can be watched. It takes an arena's parts in order, and
 * writes a header in each, so they lie below the last header. */
static void note_early_blocks(Addr first_watched)
{
    enum { SMALLEST_PART = 1 << 12, LARGEST_PART = 1 << 14, MOST_BYTES = 32 * LARGEST_PART };
    AddressRange around;

    if (!process_memory_around(first_watched, 1, &around))
        return;
    Addr part = MIN(around.last, first_watched + MOST_BYTES) & -(Addr)SMALLEST_PART;

    while (part > first_watched && !memory_word(part) && !memory_word(part + sizeof(Addr)))
        part -= SMALLEST_PART;
    foreign_set_early_memory(around.first, MIN(around.last, part + LARGEST_PART - 1));
}

Bool pool_judge_block(FoundPool *pool, const ForeignBlock *block)
{
    enum { SURELY_SMALL = 128 }; /* Every pool passes large requests on. */

    if (pool->state == POOL_ON_TRIAL && block->size && block->size <= SURELY_SMALL &&
        is_mallocs(block)) {
        pool->state = POOL_BYPASSED;
        trampolines_set(pool->heap, False);
    }
    if (pool->state == POOL_BYPASSED || (pool->state == POOL_ON_TRIAL && is_mallocs(block)))
        return False;
    if (pool->state == POOL_ON_TRIAL)
        foreign_claim_sites(pool->heap, pool->first_site);
    if (pool->heap->keeps_every_block)
        note_early_blocks(block->start);
    pool->state = POOL_IN_USE;
    pools_are_in_use = True;
    if (VG_(clo_verbosity) > 0)
        VG_(umsg)("Watching %s%s%s\n", pool->description->title, pool->object ? " in " : "",
                  pool->object ? text_escaped(pool->object->path, "") : "");
    return True;
}

Bool pools_await_interpreter(void)
{
    for (size_t i = 0; i < array_size(candidates); i++) {
        const FoundPool *pool = ARRAY_AT(Candidate, candidates, i)->search.pool;

        if (pool && pool->description->interpreter && pool->state == POOL_ON_TRIAL)
            return True;
    }
    return False;
}

void pools_note_free(ForeignHeap *heap, Addr pool)
{
    static ULong least_size = 1 << 19;
    ULong size = heap_ledger.live.heap;

    if (size >= least_size && foreign_pool_bytes(heap, pool) > size / 2) {
        least_size = size + size / 4;
        pools_on_large_free();
    }
}

#include "valgrind/watch/watcher.h"

#include "record/heap/chunks.h"
#include "record/heap/foreign_ledger.h"
#include "record/heap/heap.h"
#include "record/process/memory.h"
#include "record/track/refs/references.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/watch/boehm.h"
#include "valgrind/watch/landmarks.h"
#include "valgrind/watch/pool_handles.h"
#include "valgrind/watch/pools.h"
#include "valgrind/watch/reused_objects.h"
#include "valgrind/watch/trampolines.h"
#include "valgrind/watch/watchlist.h"

/* A thread's outermost call to one heap, of a function whose result matters. */
typedef struct {
    const WatchedFunction *function;
    Addr sp;
    ForeignBlock block;
    Addr pointer; /* Its argument. */
    SizeT extra;
    Addr result_place, result_before, usable_place;
    ForeignBlock resized; /* To be put back if a realloc fails. */
    Block observed;       /* The same, for observers. */
    Array *contents;      /* Of the resized block, if that is a chunk. Otherwise NULL. */
} ActiveCall;

/* One heap may take its chunks from another. */
enum { MOST_NESTED = 4 };

typedef struct {
    ActiveCall *calls; /* Outermost first. */
    UInt depth;
} ActiveCalls;

static ActiveCalls *calls_of_thread;

void watcher_init(void)
{
    calls_of_thread = NEW_ZEROED(ActiveCalls, VG_N_THREADS);
    pools_is_in_allocator = watcher_is_inside;
}

static inline ActiveCalls *active_calls(ThreadId thread)
{
    ActiveCalls *active = &calls_of_thread[thread];

    while (active->depth && !recorder_is_watching(thread, active->calls[active->depth - 1].sp))
        active->depth--; /* It was left by longjmp or an exception. */
    return active;
}

/* Whether what is allocated during a call is the allocator's own. */
static Bool takes_chunks(const WatchedFunction *function)
{
    return function->description.role != DOES_INSPECT &&
           !(function->pool &&
             (function->pool->state == POOL_ON_TRIAL || function->pool->state == POOL_BYPASSED));
}

typedef enum { IN_NOTHING, IN_POOL, IN_ALLOCATOR } Whereabouts;

static Whereabouts whereabouts(const ActiveCalls *active)
{
    Whereabouts where = IN_NOTHING;

    for (UInt level = 0; level < active->depth; level++) {
        const WatchedFunction *function = active->calls[level].function;

        if (takes_chunks(function))
            where = MAX(where, function->pool ? IN_POOL : IN_ALLOCATOR);
    }
    return where;
}

Bool watcher_is_inside(ThreadId thread)
{
    return whereabouts(active_calls(thread)) != IN_NOTHING;
}

Bool watcher_is_in_pool(ThreadId thread)
{
    return whereabouts(active_calls(thread)) == IN_POOL;
}

/* The program has just made the call, so its own stack is there to be read. */
static inline UWord argument(const Description *description, HeapArgument kind, UWord if_not_taken)
{
    if (description->position[kind] == NOT_TAKEN)
        return if_not_taken;
    ArgumentPlace place = convention_place(description->convention, description->position[kind]);
    if (place.in_register != ARCH_NO_REGISTER)
        return *register_at(running_state, place.in_register);
    return memory_word(*register_at(running_state, ARCH_SP) + place.on_stack);
}

static Addr pointer_argument(const Description *description)
{
    Addr reference = argument(description, TAKES_POINTER_BY_REFERENCE, 0);

    return reference ? memory_word(reference) : argument(description, TAKES_POINTER, 0);
}

static Addr pool_argument(const WatchedFunction *function)
{
    return pool_handles_resolve(function->heap, argument(&function->description, TAKES_POOL, 0));
}

static UInt running_serial(void)
{
    return thread_by_id(running_thread_record)->serial;
}

static ContextId freeing_context(void)
{
    return heap_ledger.counts_frees ? capture_caller() : CONTEXT_UNKNOWN;
}

/* A function with an &out argument may return an error, and leave a stale pointer there. */
static Addr result_of(const ActiveCall *call)
{
    Addr result = *register_at(running_state, ARCH_RESULT);

    if (!call->result_place)
        return result;
    Addr stored = memory_word(call->result_place);
    if (call->function->description.role == DOES_CREATE)
        return (Int)result ? 0 : stored;
    Bool is_error = (Int)result == VKI_ENOMEM || (Int)result == VKI_EINVAL || (Int)result == -1;
    return is_error && stored == call->result_before ? 0 : stored;
}

/* 0 unless it can be read to its end. */
static SizeT string_size(Addr start)
{
    bool readable = true;

    for (Addr at = start, end = start;; at++) {
        if (at == end)
            end = process_readable_run(at, &readable);
        if (!readable)
            return 0;
        if (!*(const HChar *)at)
            return at - start + 1;
    }
}

/* New memory is cleared, since a free list's link or a stale pointer in it would hide a leak. */
static void add_block(const WatchedFunction *function, ForeignBlock block)
{
    enum { MOST_CLEARED = 16384 };

    if (function->pool && UNLIKELY(function->pool->state != POOL_IN_USE) &&
        !pool_judge_block(function->pool, &block))
        return;
    Bool is_surely_a_block = foreign_allocate(function->heap, block);

    reused_objects_fresh_block = block.start;
    if (is_surely_a_block && function->heap->gives_raw_memory &&
        function->description.role == DOES_ALLOCATE)
        VG_(memset)((void *)block.start, 0, MIN(MAX(block.size, block.usable), MOST_CLEARED));
}

static void add_batch(const WatchedFunction *function, ForeignBlock block)
{
    enum { LONGEST_BATCH = 1 << 20 };

    for (UInt count = 0; block.start && count < LONGEST_BATCH; count++) {
        add_block(function, block);
        block.start = memory_word(block.start);
    }
}

/* The block that a call has left in place of the one that it was given. Its start is 0 if none. */
static ForeignBlock replacement(const ActiveCall *call, ForeignBlock block)
{
    const ForeignBlock *old = &call->resized;
    HeapRole role = call->function->description.role;

    if (role == DOES_RESIZE) {
        block.usable = block.start;
        block.start = block.usable >= block.size ? old->start : 0;
        block.size += MIN(call->extra, block.usable - block.size);
    }
    if (!block.start)
        return block.size && role != DOES_REALLOCATE_OR_FREE ? *old : block;
    if (old->start &&
        (call->function->heap->has_default_pools ? block.start == old->start : !block.pool))
        block.pool = old->pool;
    if (call->contents)
        block.site = old->site;
    return block;
}

static void finish_call(ActiveCall *call)
{
    const WatchedFunction *function = call->function;
    HeapRole role = function->description.role;
    ForeignBlock block = call->block;
    Addr result = block.start = result_of(call);

    if (call->usable_place)
        block.usable = memory_word(call->usable_place);
    if (role_replaces_a_block(role))
        block = replacement(call, block);
    if (role == DOES_COPY_STRING &&
        (result == call->pointer || !(block.size = string_size(result))))
        return;

    if (role == DOES_INSPECT)
        trampolines_set(function->heap, !function->pool || function->pool->state != POOL_BYPASSED);
    else if (role == DOES_TELL_USABLE)
        foreign_note_usable(function->heap, call->pointer, result);
    else if (role == DOES_ROUND)
        foreign_note_rounding(function->heap, block.size, result);
    else if (role == DOES_GIVE_HANDLE && result)
        pool_handles_add(function->heap, result, block.pool);
    else if (role == DOES_BATCH)
        add_batch(function, block);
    else if (role != DOES_UPKEEP && block.start)
        add_block(function, block);
    if (call->resized.start)
        foreign_end_resize(function->heap, &call->observed, block.start);
    if (call->contents)
        chunk_put_contents(call->contents, block.start,
                           block.start ? MAX(block.size, block.usable) : 0);
    call->contents = NULL;
}

/* After a tail jump, one return ends two calls. */
static void on_return(Addr sp)
{
    ActiveCalls *active = &calls_of_thread[VG_(get_running_tid)()];

    boehm_note_return(sp);
    for (UInt level = active->depth; level-- > 0;) {
        if (active->calls[level].sp == sp) {
            active->depth = level;
            finish_call(&active->calls[level]);
        }
    }
}

static void take_resized_block(ActiveCall *call)
{
    ForeignHeap *heap = call->function->heap;
    const Block *old = foreign_starting_at(heap, call->pointer);

    if (!old)
        return;
    call->resized = (ForeignBlock){old->start,           old->size, old->owner.site,
                                   foreign_pool_of(old), True,      old->size + old->padding};
    if (site_is_of_chunks(old->owner.site))
        call->contents = chunk_take_contents(old->start, call->resized.usable);
    call->observed = foreign_begin_resize(heap, call->pointer, call->block.size, freeing_context());
}

/* NULL if the thread is inside this heap already. */
static ActiveCall *room_for_call(ActiveCalls *active, const WatchedFunction *function)
{
    for (UInt level = active->depth; level-- > 0;) {
        const WatchedFunction *outer = active->calls[level].function;
        Bool is_alike = (outer->description.role == DOES_INSPECT) ==
                        (function->description.role == DOES_INSPECT);

        if ((outer->heap == function->heap && is_alike) || active->depth == MOST_NESTED)
            return NULL;
    }
    if (!active->calls)
        active->calls = NEW_ZEROED(ActiveCall, MOST_NESTED);
    ActiveCall *call = &active->calls[active->depth];
    if (call->contents) /* Of a call that never returned. */
        chunk_put_contents(call->contents, 0, 0);
    call->contents = NULL;
    return call;
}

/* False if the size is more than a word can hold. */
static Bool read_arguments(const WatchedFunction *function, ActiveCall *call)
{
    const Description *description = &function->description;

    call->function = function;
    call->resized.start = 0;
    call->block.is_carved = True;
    if (description->takes_only_size && !function->heap->has_default_pools) { /* The common case. */
        call->block.pool = call->block.usable = call->result_place = call->usable_place = 0;
        call->block.size = argument(description, TAKES_SIZE, 0);
        return True;
    }
    SizeT paged = argument(description, TAKES_SIZE_IN_WHOLE_PAGES, 0);
    call->block.pool = pool_argument(function);
    if (!call->block.pool && function->heap->has_default_pools)
        call->block.pool =
            foreign_default_pool(function->heap, VG_(get_running_tid)(), running_serial());
    call->block.usable = VG_PGROUNDUP(paged);
    call->pointer = pointer_argument(description);
    call->extra = argument(description, TAKES_EXTRA, 0);
    call->result_place = argument(description, TAKES_PLACE_FOR_RESULT, 0)
                             ?: argument(description, TAKES_POINTER_BY_REFERENCE, 0);
    call->result_before = call->result_place ? memory_word(call->result_place) : 0;
    call->usable_place = argument(description, TAKES_PLACE_FOR_USABLE, 0);
    if (description->role == DOES_CREATE) {
        call->block.pool = 0;
        call->block.size = function->pool ? function->pool->description->header_bytes : 0;
        return True;
    }
    return !__builtin_mul_overflow(argument(description, TAKES_COUNT, 1),
                                   argument(description, TAKES_SIZE, paged), &call->block.size);
}

static Bool is_bypassed(const WatchedFunction *function)
{
    return function->pool && function->pool->state == POOL_BYPASSED;
}

static void enter_with_result(const WatchedFunction *function)
{
    if (is_bypassed(function))
        return;
    ActiveCalls *active = active_calls(VG_(get_running_tid)());
    ActiveCall *call = room_for_call(active, function);
    HeapRole role = function->description.role;

    if (!call || !read_arguments(function, call))
        return;
    call->block.site = SITE_CHUNKS;
    if (role <= DOES_CREATE && whereabouts(active) != IN_ALLOCATOR) {
        heap_pause();
        call->block.site = site_for(capture_caller(), function->trampolines_to
                                                          ?: *register_at(running_state, ARCH_IP));
    }
    /* After a tail jump the top frame is the wrapper's, and its return is this function's too. */
    if (!(call->sp = recorder_watch(running_state->tool.top, on_return)))
        return;
    active->depth++;
    if (function->pool && UNLIKELY(function->pool->state == POOL_ON_TRIAL))
        function->pool->first_site = heap_ledger.sites.records.count;
    if (role_replaces_a_block(role))
        take_resized_block(call);
    else if (role == DOES_INSPECT)
        trampolines_set(function->heap, False);
}

/* These count even inside the allocator, where a pool destroys its children. */
static void enter_freeing(const WatchedFunction *function)
{
    heap_pause();
    foreign_free(function->heap, pointer_argument(&function->description), freeing_context());
}

/* A freed block is no longer found, so a list that goes round ends too. */
static void enter_freeing_list(const WatchedFunction *function)
{
    SizeT link = argument(&function->description, TAKES_LINK, 0);
    Addr block = pointer_argument(&function->description);

    heap_pause();
    for (ContextId context = freeing_context(); foreign_free(function->heap, block, context);)
        block = memory_word(block + link);
}

static void enter_counting(const WatchedFunction *function)
{
    references_note_call(pointer_argument(&function->description),
                         function->description.role == DOES_REF ? 1 : -1);
}

static void enter_for_pool(const WatchedFunction *function)
{
    Addr pool = pool_argument(function);
    HeapRole role = function->description.role;

    heap_pause();
    if (role == DOES_SELECT) {
        foreign_set_default_pool(function->heap, VG_(get_running_tid)(), running_serial(), pool);
        return;
    }
    if (function->pool)
        pools_note_free(function->heap, pool);
    if (role != DOES_DISSOLVE)
        foreign_free_pool(function->heap, pool, freeing_context());
    if (role == DOES_CLEAR)
        return;
    if (function->heap->has_headers)
        foreign_free(function->heap, pool, freeing_context());
    foreign_dissolve_pool(function->heap, pool);
    pool_handles_remove(function->heap, pool);
}

static void on_collection(void)
{
    boehm_note_collection(recorder_watch(running_state->tool.top - 1, on_return));
}

IRSB *watcher_instrument(Addr code_address, IRSB *original)
{
    const WatchedFunction *function = trampoline_at(code_address) ?: watchlist_find(code_address);

    original = scripts_instrument(code_address, reused_objects_instrument(code_address, original));
    original = boehm_instrument(code_address, original, on_collection);
    original = trampolines_instrument(code_address, landmarks_instrument(code_address, original));
    if (!function || (is_bypassed(function) && !function->trampolines_to))
        return original;
    HeapRole role = function->description.role;
    IRSB *out = ir_copy_start(original);
    if (role < DOES_FREE)
        IR_CALL(out, NULL, enter_with_result, ir_word((UWord)function));
    else if (role == DOES_FREE)
        IR_CALL(out, NULL, enter_freeing, ir_word((UWord)function));
    else if (role_counts_references(role))
        IR_CALL(out, NULL, enter_counting, ir_word((UWord)function));
    else if (role == DOES_FREE_LIST)
        IR_CALL(out, NULL, enter_freeing_list, ir_word((UWord)function));
    else
        IR_CALL(out, NULL, enter_for_pool, ir_word((UWord)function));
    return function->trampolines_to ? trampoline_end(out, function) : ir_copy_rest(out, original);
}

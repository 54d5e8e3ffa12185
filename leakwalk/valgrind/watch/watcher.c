#include "valgrind/watch/watcher.h"

#include "record/heap/foreign_ledger.h"
#include "record/heap/heap.h"
#include "record/process/memory.h"
#include "valgrind/stacks/capture.h"
#include "valgrind/stacks/recorder.h"
#include "valgrind/watch/boehm.h"
#include "valgrind/watch/watchlist.h"

/* A thread's outermost call to a function that allocates. */
typedef struct {
    const WatchedFunction *function; /* NULL if there is none. */
    Addr sp;
    ForeignBlock block;
    Addr result_place, result_before;
    ForeignBlock resized; /* To be put back if a realloc fails. */
} ActiveCall;

static ActiveCall *call_of_thread;

void watcher_init(void)
{
    call_of_thread = NEW_ZEROED(ActiveCall, VG_N_THREADS);
}

Bool watcher_is_inside(ThreadId thread)
{
    ActiveCall *call = &call_of_thread[thread];

    if (call->function && !recorder_is_watching(thread, call->sp))
        call->function = NULL; /* It was left by longjmp or an exception. */
    return call->function != NULL;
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

static ContextId freeing_context(void)
{
    return heap_ledger.counts_frees ? capture_caller() : CONTEXT_UNKNOWN;
}

/* Such a function may report failure in its result, and leave a stale pointer in the place. */
static Addr result_of(const ActiveCall *call)
{
    Addr result = *register_at(running_state, ARCH_RESULT);

    if (!call->result_place)
        return result;
    Addr stored = memory_word(call->result_place);
    Bool is_error = (Int)result == VKI_ENOMEM || (Int)result == VKI_EINVAL || (Int)result == -1;
    return is_error && stored == call->result_before ? 0 : stored;
}

/* A free list's link, or an old block's pointer, would hide a leak. */
static void clear_stale_words(const ActiveCall *call)
{
    enum { MOST_CLEARED = 16384 };

    if (call->block.start && call->function->heap->gives_raw_memory &&
        call->function->description.role == DOES_ALLOCATE)
        VG_(memset)((void *)call->block.start, 0, MIN(call->block.size, MOST_CLEARED));
}

static void on_return(Addr sp)
{
    enum { LONGEST_BATCH = 1 << 20 };
    ActiveCall *call = &call_of_thread[VG_(get_running_tid)()];
    const WatchedFunction *function = call->function;

    boehm_note_return(sp);
    if (!function || call->sp != sp)
        return;
    call->block.start = function->description.role == DOES_UPKEEP ? 0 : result_of(call);
    clear_stale_words(call);
    call->function = NULL;
    if (!call->block.start && call->resized.start && call->block.size)
        foreign_allocate(function->heap, call->resized);
    for (UInt count = 0; call->block.start && count < LONGEST_BATCH; count++) {
        foreign_allocate(function->heap, call->block);
        call->block.start =
            function->description.role == DOES_BATCH ? memory_word(call->block.start) : 0;
    }
}

static void take_resized_block(ActiveCall *call)
{
    ForeignHeap *heap = call->function->heap;
    const Block *old = foreign_starting_at(heap, pointer_argument(&call->function->description));

    if (old) {
        call->resized =
            (ForeignBlock){old->start, old->size, old->owner.site, foreign_pool_of(old), True};
        call->block.pool = call->block.pool ?: call->resized.pool;
        foreign_free(heap, old->start, freeing_context());
    }
}

static void enter_allocating(const WatchedFunction *function)
{
    const Description *description = &function->description;
    ThreadId thread = VG_(get_running_tid)();
    ActiveCall *call = &call_of_thread[thread];

    if (watcher_is_inside(thread) ||
        __builtin_mul_overflow(argument(description, TAKES_COUNT, 1),
                               argument(description, TAKES_SIZE, 0), &call->block.size))
        return;
    heap_pause();
    if (description->role != DOES_UPKEEP)
        call->block.site = site_for(capture_caller(), *register_at(running_state, ARCH_IP));
    call->block.pool = argument(description, TAKES_POOL, 0);
    call->block.is_carved = True;
    call->result_place = argument(description, TAKES_PLACE_FOR_RESULT, 0)
                             ?: argument(description, TAKES_POINTER_BY_REFERENCE, 0);
    call->result_before = call->result_place ? memory_word(call->result_place) : 0;
    call->resized.start = 0;

    /* After a tail jump the top frame is the wrapper's, and its return is this function's too. */
    if (!(call->sp = recorder_watch(running_state->tool.top, on_return)))
        return;
    call->function = function;
    if (description->role == DOES_REALLOCATE)
        take_resized_block(call);
}

/* These count even inside the allocator, where a pool destroys its children. */
static void enter_freeing(const WatchedFunction *function)
{
    heap_pause();
    if (function->description.role == DOES_FREE)
        foreign_free(function->heap, pointer_argument(&function->description), freeing_context());
    else
        foreign_free_pool(function->heap, argument(&function->description, TAKES_POOL, 0),
                          freeing_context());
}

static void on_collection(void)
{
    boehm_note_collection(recorder_watch(running_state->tool.top - 1, on_return));
}

IRSB *watcher_instrument(Addr code_address, IRSB *original)
{
    const WatchedFunction *function = watchlist_find(code_address);

    original = boehm_instrument(code_address, original, on_collection);
    if (!function)
        return original;
    HeapRole role = function->description.role;
    IRSB *out = ir_copy_start(original);
    if (role == DOES_FREE || role == DOES_DESTROY)
        IR_CALL(out, NULL, enter_freeing, ir_word((UWord)function));
    else
        IR_CALL(out, NULL, enter_allocating, ir_word((UWord)function));
    return ir_copy_rest(out, original);
}

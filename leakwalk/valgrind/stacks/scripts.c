#include "valgrind/stacks/scripts.h"

#include "record/python/warnings.h"
#include "valgrind/arch/convention.h"
#include "valgrind/code/python_image.h"
#include "valgrind/platform/client_memory.h"
#include "valgrind/stacks/recorder.h"

enum { MET_BITS = 17 };

typedef struct {
    ULong hash;
    ContextId context;
} MetStack;

/* A thread's C stack, innermost first. */
typedef struct {
    NativeCall calls[PYTHON_MOST_CALLS];
    CallKey keys[PYTHON_MOST_CALLS];
    UInt count;
    bool is_whole;
} NativeStack;

PythonStacks *scripts_stacks;

static struct {
    Bool (*is_in_allocator)(ThreadId thread);
    Addr *thread_states; /* By thread: what it last gave the evaluator, which may since be freed. */
    MetStack *met;
    UInt unloadings;
} scripts;

static unsigned number_line(const PythonLine *line)
{
    return named_code(LANGUAGE_PYTHON, line->function, line->path, line->line)->number;
}

Bool scripts_start(const CodeObject *interpreter, Bool (*is_in_allocator)(ThreadId thread))
{
    PythonImage image = python_image_of(interpreter);
    ElfSymbol evaluator = python_image_symbol(PYTHON_EVALUATOR);
    PythonStacks *stacks = NEW(PythonStacks);

    stacks->code = (CodeRange){interpreter->start, interpreter->end - interpreter->start};
    stacks->evaluator = (CodeRange){evaluator.start, evaluator.size};
    stacks->number_line = number_line;
    if (!python_layout_find(&stacks->layout, &image) || !evaluator.start ||
        !python_stacks_start(stacks, interpreter->path)) {
        python_warn_of_version(interpreter->path, stacks->layout.version.minor);
        platform_release(stacks);
        return False;
    }
    scripts.is_in_allocator = is_in_allocator;
    scripts.thread_states = NEW_ZEROED(Addr, VG_N_THREADS);
    scripts.met = NEW_ZEROED(MetStack, 1 << MET_BITS);
    scripts_stacks = stacks;
    return True;
}

void scripts_unmap(Addr start, SizeT length)
{
    scripts.unloadings++;
    if (!scripts_stacks || (scripts_stacks->finalizing - start >= length &&
                            scripts_stacks->code.start - start >= length))
        return;
    platform_release(scripts.thread_states);
    platform_release(scripts.met);
    platform_release(scripts_stacks);
    scripts_stacks = NULL;
}

static void enter_evaluator(Addr thread_state)
{
    if (scripts_stacks)
        scripts.thread_states[VG_(get_running_tid)()] = thread_state;
}

static void enter_code_destructor(Addr code)
{
    if (scripts_stacks)
        python_note_dead_code(scripts_stacks, code);
}

/* The destructor has no symbol, but its type has been relocated by the time that it runs. */
IRSB *scripts_instrument(Addr code_address, IRSB *original)
{
    const PythonStacks *stacks = scripts_stacks;

    if (!stacks)
        return original;
    Bool is_evaluator = arch_plain_address(code_address) == stacks->evaluator.start;

    if (!is_evaluator &&
        code_address != python_word(&stacks->layout, stacks->code_type, TYPE_DEALLOC))
        return original;
    IRSB *out = ir_copy_start(original);

    if (is_evaluator)
        IR_CALL(out, NULL, enter_evaluator, convention_argument(out, 0));
    else
        IR_CALL(out, NULL, enter_code_destructor, convention_argument(out, 0));
    return ir_copy_rest(out, original);
}

/* After a tail call, one call stands for two frames, and only one may be the interpreter's. */
static void add_call(NativeStack *stack, CallKey key, Addr sp)
{
    const PythonStacks *stacks = scripts_stacks;
    NativeCall call = {key.return_address, sp};

    if (python_hides(stacks, key.target))
        key = (CallKey){key.return_address, 0, key.flags & ~CALL_LEFT};
    if (python_hides(stacks, key.return_address) && (key.flags & CALL_LEFT)) {
        call.return_address = key.target;
        key.return_address = 0;
    }
    stack->calls[stack->count] = call;
    stack->keys[stack->count++] = key;
}

static void read_native_stack(NativeStack *stack, ThreadId thread, const CallKey *innermost)
{
    const Frame *frame = recorder_top(thread);

    stack->count = 0;
    if (innermost)
        add_call(stack, *innermost, VG_(get_SP)(thread));
    for (; !frame_is_sentinel(frame) && stack->count < PYTHON_MOST_CALLS; frame--) {
        if (!frame_is_marker(frame))
            add_call(stack, frame_key(frame), frame_sp(frame));
    }
    stack->is_whole = frame_is_sentinel(frame) && frame_context(frame) == CONTEXT_ROOT;
}

typedef struct {
    ULong hash;
    bool has_evaluator;
} Outline;

/* Most calls are the interpreter's own, and add nothing. */
static inline void add_to_outline(Outline *outline, const PythonStacks *stacks, CallKey key)
{
    outline->has_evaluator |= arch_plain_address(key.target) == stacks->evaluator.start ||
                              code_range_holds(stacks->evaluator, key.return_address);
    outline->hash = python_outline_step(stacks, outline->hash, key.return_address);
    if (python_hides(stacks, key.target))
        key = (CallKey){key.return_address, 0, key.flags & ~CALL_LEFT};
    if (!python_hides(stacks, key.return_address) || (key.flags & CALL_LEFT))
        outline->hash = hash_step(outline->hash, key.target + ((ULong)key.flags << 60));
}

/* Of what read_native_stack would find. Stacks with one outline add the same to Python's frames. */
static Outline outline_of(ThreadId thread, const CallKey *innermost)
{
    const PythonStacks *stacks = scripts_stacks;
    const Frame *frame = recorder_top(thread);
    Outline outline = {.hash = scripts.unloadings};

    if (innermost)
        add_to_outline(&outline, stacks, *innermost);
    for (UInt left = PYTHON_MOST_CALLS; !frame_is_sentinel(frame) && left > 0; frame--, left--) {
        if (!frame_is_marker(frame))
            add_to_outline(&outline, stacks, frame_key(frame));
    }
    outline.hash = hash_step(outline.hash, frame_is_sentinel(frame) ? frame_context(frame) : 0);
    return outline;
}

static ContextId find_context(NativeStack *native, PythonTop top)
{
    static MixedCall mixed[PYTHON_MOST_CALLS];
    static CallKey keys[PYTHON_MOST_CALLS];
    UInt count = python_stack_mix(scripts_stacks, top, native->calls, native->count, mixed,
                                  &native->is_whole);

    for (UInt i = 0; i < count; i++)
        keys[i] = mixed[i].line ? call_key_of_line(mixed[i].line) : native->keys[mixed[i].call];
    return count ? context_of_calls(native->is_whole ? CONTEXT_ROOT : CONTEXT_CUT, keys, count)
                 : CONTEXT_UNKNOWN;
}

static Bool can_search_for_state(ThreadId thread)
{
    return scripts_stacks->layout.version.published && thread == VG_(get_running_tid)();
}

/* A compiler can have the interpreter call a copy of its evaluator, which has no symbol. */
static Addr thread_state_of(ThreadId thread, Outline outline)
{
    Addr *known = &scripts.thread_states[thread];

    if (outline.has_evaluator)
        return *known;
    Addr found = can_search_for_state(thread)
                     ? python_running_state(scripts_stacks, VG_(gettid)(), *known)
                     : 0;

    *known = found ?: *known;
    return found;
}

ContextId scripts_context(ThreadId thread, const CallKey *innermost)
{
    static NativeStack native;

    if (!scripts_stacks || !(scripts.thread_states[thread] || can_search_for_state(thread)) ||
        scripts.is_in_allocator(thread))
        return CONTEXT_UNKNOWN;
    Outline outline = outline_of(thread, innermost);
    PythonTop top =
        python_top(scripts_stacks, thread_state_of(thread, outline), client_memory_is_mapped);

    if (!top.frame)
        return CONTEXT_UNKNOWN;
    ULong hash = python_stack_hash(scripts_stacks, top, outline.hash, client_memory_is_mapped);
    MetStack *met = &scripts.met[hash_place(hash, MET_BITS)];

    if (met->hash != hash) {
        read_native_stack(&native, thread, innermost);
        *met = (MetStack){hash, find_context(&native, top)};
    }
    return met->context;
}

/* A thread's stack, with Python's frames in place of the interpreter's. It is for a recorder that
 * shares the interpreter's memory.
 *
 * To work one out is slow, so a recorder remembers each result under a hash of the C stack and
 * python_stack_hash, which reads three words of each frame and no code object. A dead code object's
 * address is soon another's, so the recorder must report each death. */
#pragma once

#include "core/base/hash_step.h"
#include "record/python/code.h"

enum { PYTHON_MOST_CALLS = 512, PYTHON_DEATH_SLOTS = 1 << 12, PYTHON_PLACE_BITS = 15 };

/* Where a thread's frames start. */
typedef struct {
    Addr frame, cframe;
} PythonTop;

/* A call in the C stack. */
typedef struct {
    Addr return_address;
    Addr sp; /* The caller's. */
} NativeCall;

/* A line by the recorder's number for it, or else with 0 there a NativeCall by its index. */
typedef struct {
    unsigned line, call;
} MixedCall;

typedef struct {
    Addr start, bytes;
} CodeRange;

static inline bool code_range_holds(CodeRange range, Addr address)
{
    return address - range.start < range.bytes;
}

typedef struct {
    /* The recorder sets these, and then calls python_stacks_start. */
    PythonLayout layout;
    CodeRange code, evaluator;                       /* The object's, and PYTHON_EVALUATOR's. */
    unsigned (*number_line)(const PythonLine *line); /* From 1, or 0 if there is no room. */

    /* The rest is this module's own. */
    Addr finalizing, code_type, evaluator_frame_bytes;
    bool hides_code;
    uint32_t deaths[PYTHON_DEATH_SLOTS]; /* Of code objects, by address. */
    struct KnownPlace {
        ULong key;
        unsigned line;
    } known[1 << PYTHON_PLACE_BITS];
    struct FoundLine {
        unsigned line;
        Addr anchor; /* In the C frame of the evaluator that runs it, or 0 if that is not known. */
    } found[PYTHON_MOST_CALLS];
    PythonLine text;
} PythonStacks;

#define PYTHON_NAME "CPython"
#define PYTHON_EVALUATOR "_PyEval_EvalFrameDefault"
#define PYTHON_RUNTIME "_PyRuntime"
#define PYTHON_CODE_TYPE "PyCode_Type"

/* Whether the interpreter's object has nothing else, so that its C frames give way to a script's.
 * A program that has the interpreter linked into it has its own functions there too. */
bool python_is_all_of(const char *path);

/* `path` is the object's. False if it lacks something that is needed. */
bool python_stacks_start(PythonStacks *stacks, const char *path);

/* The PyThreadState in which a thread is running a script, or 0, by the kernel's id for that
 * thread. Only a version that publishes its offsets can tell. O(threads), unless `guess` is right.
 */
Addr python_running_state(const PythonStacks *stacks, Addr id, Addr guess);

/* From the moment when the interpreter starts to free its modules and its other threads. */
static inline bool python_is_finalizing(const PythonStacks *stacks)
{
    return __atomic_load_n((const Addr *)stacks->finalizing, __ATOMIC_RELAXED) != 0;
}

static inline unsigned python_death_slot(Addr code)
{
    return (code >> 4 ^ code >> 16) % PYTHON_DEATH_SLOTS;
}

/* Any thread may call it. */
static inline void python_note_dead_code(PythonStacks *stacks, Addr code)
{
    __atomic_add_fetch(&stacks->deaths[python_death_slot(code)], 1, __ATOMIC_RELAXED);
}

/* With NULL, the interpreter's pointers are trusted. */
typedef bool (*CanRead)(Addr start, size_t bytes);

/* `thread` is a PyThreadState, or 0. The interpreter frees a daemon thread's state behind its back,
 * so what is read there is used only if it had not begun to by then. */
static inline PythonTop python_top(const PythonStacks *stacks, Addr thread, CanRead can_read)
{
    const unsigned *at = stacks->layout.at;
    PythonTop top = {0};

    if (!thread || python_is_finalizing(stacks) ||
        (can_read && !can_read(thread, at[THREAD_CFRAME] + sizeof(Addr))))
        return top;
    if (at[THREAD_CFRAME])
        top.cframe = __atomic_load_n((const Addr *)(thread + at[THREAD_CFRAME]), __ATOMIC_ACQUIRE);

    Addr place = at[THREAD_FRAME] ? thread + at[THREAD_FRAME] : top.cframe + at[CFRAME_FRAME];

    if (python_is_finalizing(stacks) || (can_read && !can_read(place, sizeof(Addr))))
        return (PythonTop){0};
    top.frame = __atomic_load_n((const Addr *)place, __ATOMIC_ACQUIRE);
    return python_is_finalizing(stacks) ? (PythonTop){0} : top;
}

/* Tells one instruction of one code object from all others. */
static inline ULong python_place_key(const PythonStacks *stacks, Addr code, uint32_t instruction)
{
    uint32_t deaths = __atomic_load_n(&stacks->deaths[python_death_slot(code)], __ATOMIC_RELAXED);

    return code * 0xc2b2ae3d27d4eb4fULL + ((ULong)deaths << 32 | instruction);
}

/* Adds the frames to a hash. O(frames). The instruction is the last of the three fields. */
static inline ULong python_stack_hash(const PythonStacks *stacks, PythonTop top, ULong hash,
                                      CanRead can_read)
{
    const unsigned *at = stacks->layout.at;
    size_t code = at[FRAME_CODE], instruction = at[FRAME_INSTRUCTION], link = at[FRAME_PREVIOUS];
    unsigned left = PYTHON_MOST_CALLS;

    for (Addr frame = top.frame; frame && left-- && (!can_read || can_read(frame, instruction + 4));
         frame = *(const Addr *)(frame + link))
        hash = hash_step(hash, python_place_key(stacks, *(const Addr *)(frame + code),
                                                *(const uint32_t *)(frame + instruction)));
    return hash;
}

/* Whether a C frame there gives way to Python's. */
static inline bool python_hides(const PythonStacks *stacks, Addr address)
{
    return stacks->hides_code && code_range_holds(stacks->code, address);
}

/* Adds a C call to the hash of what a C stack adds to Python's frames. Each call by the evaluator
 * counts alike, and says only where an extension's frames go. */
static inline ULong python_outline_step(const PythonStacks *stacks, ULong hash, Addr call)
{
    if (!python_hides(stacks, call))
        return hash_step(hash, call);
    return code_range_holds(stacks->evaluator, call) ? hash_step(hash, 1) : hash;
}

/* Both lists are innermost first. Gives the length of `mixed`, which is 0 if no frame is Python's.
 * It clears `is_whole` if it leaves outer calls out. The caller holds the recorder's lock. */
unsigned python_stack_mix(PythonStacks *stacks, PythonTop top, const NativeCall *calls,
                          unsigned count, MixedCall mixed[PYTHON_MOST_CALLS], bool *is_whole);
